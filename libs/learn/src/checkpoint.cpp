#include "checkpoint.hpp"

#include <fmt/ranges.h>
#include <torch/utils.h>

#include "candle/learn/trained_model.hpp"

namespace candle {
namespace {

constexpr const char* format_name = "candle model";
constexpr int format_version = 1;

at::Tensor from_points(const Points& points) {
  return to_tensor(as_columns(points).transpose().cast<float>());
}

Points read_points(const TensorFile& contents, const std::string& name, size_t count, const Path& file) {
  const Matrix values = to_matrix(contents.tensor(name, {static_cast<std::int64_t>(count), 3}, file));
  Points points;
  for (const auto& row : values.rowwise()) points.emplace_back(row.transpose().cast<double>());
  return points;
}

std::string as_lines(const Names& names) {
  Names lines;
  for (const auto& name : names) lines.push_back(without_controls(name));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string field(const TensorFile& contents, const std::string& key, const Path& file) {
  if (!contents.metadata.contains(key))
    throw InputError(file, "is not a model from candle-train: it has no {}", key);
  return contents.metadata.at(key);
}

/// Empty for a network that serves any.
Layout stored_layout(const TensorFile& contents, const Path& file) {
  if (!contents.metadata.contains("channels")) return {};
  const auto lines = [&](const std::string& key) {
    const std::string text = field(contents, key, file);
    const auto parts = split(text, "\n");
    return Names(parts.begin(), parts.end());
  };
  const Names channels = lines("channels");
  const Names regions = lines("regions");
  return {.channels = channels,
          .electrodes = read_points(contents, "electrode_positions", channels.size(), file),
          .regions = regions,
          .positions = read_points(contents, "region_positions", regions.size(), file)};
}

}  // namespace

Checkpoint::Checkpoint(Config settings, Layout training_layout)
    : config(std::move(settings)), layout(std::move(training_layout)) {
  torch::manual_seed(config.seed());
  network = make_network(config, layout);
}

TensorFile Checkpoint::pack() const {
  TensorFile contents{.tensors = {},
                      .metadata = {{"format", format_name},
                                   {"format_version", std::to_string(format_version)},
                                   {"architecture", config.text("model.architecture")},
                                   {"configuration", config.yaml()}}};
  if (network->is_tied_to_layout()) {
    contents.tensors = {{"electrode_positions", from_points(layout.electrodes)},
                        {"region_positions", from_points(layout.positions)}};
    contents.metadata.insert(
        {{"channels", as_lines(layout.channels)}, {"regions", as_lines(layout.regions)}});
  }
  for (const auto& parameter : network->named_parameters())
    contents.tensors[parameter.key()] = parameter.value();
  for (const auto& buffer : network->named_buffers()) contents.tensors[buffer.key()] = buffer.value();
  return contents;
}

Config Checkpoint::stored_config(const TensorFile& contents, const Path& file) {
  if (field(contents, "format", file) != format_name)
    throw InputError(file, "is not a model from candle-train");
  const std::string architecture = field(contents, "architecture", file);
  if (parse_number(field(contents, "format_version", file)).value_or(format_version + 1) > format_version ||
      !std::ranges::contains(architectures(), architecture))
    throw InputError(file, "was made by a newer version of this program; upgrade it");
  Config stored = Config::from_yaml(field(contents, "configuration", file), file);
  stored.set("model.architecture=" + architecture);  // the first models had no such setting
  return stored;
}

Checkpoint Checkpoint::unpack(const TensorFile& contents, const Path& file) {
  Checkpoint checkpoint(stored_config(contents, file), stored_layout(contents, file));
  checkpoint.load_weights(contents, file);
  return checkpoint;
}

void Checkpoint::start_from(const Path& model) const {
  const Path file = std::filesystem::is_directory(model) ? model_file(model) : model;
  const TensorFile contents = TensorFile::read(file);
  const Checkpoint start = unpack(contents, file);
  if (const auto key = start.config.first_difference(config, {"model.architecture"}))
    config.reject(*key, fmt::format("{} is a model of the kind {}", file.string(), start.config.text(*key)));
  if (network->is_tied_to_layout() &&
      (start.layout.channels != layout.channels || start.layout.regions != layout.regions))
    throw InputError(file, "was trained on another cap or atlas than the data set's");
  if (start.network->parameters().size() != network->parameters().size())
    throw InputError(file, "has other layers than the model settings ask for");
  load_weights(contents, file);
}

void Checkpoint::load_weights(const TensorFile& contents, const Path& file) const {
  const at::NoGradGuard no_gradients;
  for (const auto& tensors : {network->named_parameters(), network->named_buffers()})
    for (const auto& named : tensors)
      named.value().copy_(contents.tensor(named.key(), named.value().sizes(), file));
}

}  // namespace candle
