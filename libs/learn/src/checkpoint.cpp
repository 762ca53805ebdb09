#include "checkpoint.hpp"

#include <fmt/ranges.h>
#include <torch/utils.h>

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

}  // namespace

Checkpoint::Checkpoint(Config settings, Sensors cap, Names region_names, Points region_positions)
    : config(std::move(settings)),
      sensors(std::move(cap)),
      regions(std::move(region_names)),
      positions(std::move(region_positions)) {
  torch::manual_seed(config.seed());
  model = std::make_shared<PaperModel>(sensors.names.size(), regions.size(), ModelShape(config));
}

TensorFile Checkpoint::pack() const {
  TensorFile contents{.tensors = {{"electrode_positions", from_points(sensors.positions)},
                                  {"region_positions", from_points(positions)}},
                      .metadata = {{"format", format_name},
                                   {"format_version", std::to_string(format_version)},
                                   {"architecture", "paper"},
                                   {"configuration", config.yaml()},
                                   {"channels", as_lines(sensors.names)},
                                   {"regions", as_lines(regions)}}};
  for (const auto& parameter : model->named_parameters())
    contents.tensors[parameter.key()] = parameter.value();
  return contents;
}

Checkpoint Checkpoint::unpack(const TensorFile& contents, const Path& file) {
  const auto field = [&](const std::string& key) -> const std::string& {
    if (!contents.metadata.contains(key))
      throw InputError(file, "is not a model from candle-train: it has no {}", key);
    return contents.metadata.at(key);
  };
  const auto lines = [&](const std::string& key) {
    const auto parts = split(field(key), "\n");
    return Names(parts.begin(), parts.end());
  };
  if (field("format") != format_name) throw InputError(file, "is not a model from candle-train");
  if (parse_number(field("format_version")).value_or(format_version + 1) > format_version ||
      field("architecture") != "paper")
    throw InputError(file, "was made by a newer version of this program; upgrade it");
  const Names channels = lines("channels");
  const Names regions = lines("regions");
  Checkpoint checkpoint(
      Config::from_yaml(field("configuration"), file),
      {.names = channels, .positions = read_points(contents, "electrode_positions", channels.size(), file)},
      regions, read_points(contents, "region_positions", regions.size(), file));
  checkpoint.load_weights(contents, file);
  return checkpoint;
}

void Checkpoint::load_weights(const TensorFile& contents, const Path& file) const {
  const at::NoGradGuard no_gradients;
  for (const auto& parameter : model->named_parameters())
    parameter.value().copy_(contents.tensor(parameter.key(), parameter.value().sizes(), file));
}

}  // namespace candle
