#include "candle/dataset/export.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/core/log.hpp"
#include "candle/dataset/splits.hpp"
#include "candle/formats/named_table.hpp"
#include "candle/signal/preprocessing.hpp"
#include "storage.hpp"

namespace candle {
namespace {

constexpr int most_samples = 10'000'000;

std::optional<int> index_below(const std::string& text, size_t limit) {
  const auto value = parse_number(text);
  if (!value || *value < 0 || *value >= static_cast<double>(limit) || *value != std::floor(*value)) return {};
  return static_cast<int>(*value);
}

void claim_samples(HighFive::File& file, const Catalogue& catalogue, Index count,
                   const WindowOptions& options) {
  using HighFive::create_datatype;
  const Index samples = std::lround(options.seconds * options.rate);
  const Index regions = std::ssize(catalogue.regions);
  file.createAttribute("rate", options.rate);
  hdf5::write(file, "channels", catalogue.channels);
  hdf5::write(file, "regions", catalogue.regions);
  hdf5::create(file, "X", {count, std::ssize(catalogue.channels), samples}, create_datatype<float>());
  hdf5::create(file, "Y", {count, regions, samples}, create_datatype<float>(), "mV");
  hdf5::create(file, "L", {count, std::ssize(catalogue.channels), regions}, create_datatype<float>(),
               "V m/A");
  hdf5::create(file, "active", {count, regions}, create_datatype<std::uint8_t>());
  hdf5::create(file, "snr_db", {count}, create_datatype<float>(), "dB");
  for (const char* name : {"head", "simulation", "split", "scenario", "noise"})
    hdf5::create(file, name, {count}, create_datatype<int>());
}

void write_sample(HighFive::File& file, Index row, const Window& window, Split split) {
  const auto put = [&](const char* name, const auto* values) { row_of(file, name, row).write_raw(values); };
  const auto put_index = [&](const char* name, auto value) {
    put(name, std::array{static_cast<int>(value)}.data());
  };
  std::vector<std::uint8_t> active(window.activity.rows());
  for (const int region : window.sources) active[region] = 1;
  put("X", window.eeg.data());
  put("Y", window.activity.data());
  put("L", window.gain.data());
  put("active", active.data());
  put("snr_db", &window.snr_db);
  put_index("head", window.head);
  put_index("simulation", window.simulation);
  put_index("split", split);
  put_index("scenario", window.scenario);
  put_index("noise", window.noise);
}

}  // namespace

SampleExport::SampleExport(const std::string& choice, const Catalogue& catalogue)
    : config_(catalogue.config),
      options_(WindowOptions::from(config_, Preprocessing(config_).rate, config_.seed())) {
  require_windows(catalogue, options_);
  if (options_.conditions.change_shapes())
    throw InputError(
        "--export",
        "needs windows of one shape, but the conditions change their channels, regions or length");
  if (parse_number(choice)) {
    const int count = index_below(choice, most_samples + 1).value_or(0);
    if (count == 0)
      throw InputError("--export", "is {}, but must be a count from 1 to {}", choice, most_samples);
    splits_ = interleaved_splits(count, split_fractions(config_));
  } else {
    read_pairs(choice, catalogue);
  }
  const auto channels = static_cast<double>(catalogue.channels.size());
  const auto regions = static_cast<double>(catalogue.regions.size());
  bytes_ = static_cast<double>(splits_.size() * sizeof(float)) *
           ((channels + regions) * options_.seconds * options_.rate + channels * regions);
}

void SampleExport::read_pairs(const Path& table, const Catalogue& catalogue) {
  const NamedTable rows(table, {"simulation"});
  if (rows.rows().empty() || !std::ranges::contains(rows.titles(), "head"))
    throw InputError(table, "must have the columns 'head' and 'simulation', and at least one row");
  for (const TableRow& row : rows.rows()) {
    const auto index_in = [&](const char* column, size_t limit) {
      const std::string text = rows.text(row, {column});
      if (const auto index = index_below(text, limit)) return *index;
      throw InputError(table, "line {}: the {} is '{}', but must be from 0 to {}", row.line, column, text,
                       limit - 1);
    };
    const Pair pair{index_in("head", catalogue.heads.size()),
                    index_in("simulation", catalogue.simulations.size())};
    if (catalogue.heads[pair.head].connectome != catalogue.simulations[pair.simulation].connectome)
      throw InputError(table, "line {}: that simulation is of another head's connectome", row.line);
    pairs_.push_back(pair);
    splits_.push_back(catalogue.heads[pair.head].split);
  }
}

void SampleExport::write(const DatasetReader& dataset) const {
  const Path target = dataset.path().parent_path() / "samples.h5";
  require_space(target.parent_path(), bytes_);
  std::vector<WindowSampler> samplers;
  for (const Split split : all_splits) samplers.emplace_back(dataset, split, options_);
  std::array<int, all_splits.size()> drawn{};
  const auto draw = [&](size_t row) {
    const auto split = static_cast<size_t>(splits_[row]);
    if (!pairs_.empty()) {
      if (dataset.is_skipped(pairs_[row].head))
        throw InputError("--export", "head {} was skipped", pairs_[row].head);
      return samplers[split].draw(drawn[split]++, pairs_[row].head, pairs_[row].simulation);
    }
    if (samplers[split].empty())
      throw InputError("--export",
                       "a split has no head or no simulation; make more, or change split.fractions");
    return samplers[split].draw(drawn[split]++);
  };
  hdf5::write_file(target, {.name = "candle samples", .version = 1}, "Y: mV; L: V m/A; X: L Y plus noise",
                   config_.yaml(), [&](HighFive::File& file) {
                     claim_samples(file, dataset.catalogue(), std::ssize(splits_), options_);
                     Progress progress("samples", std::ssize(splits_));
                     for (size_t row = 0; row < splits_.size(); ++row, progress.advance())
                       write_sample(file, static_cast<Index>(row), draw(row), splits_[row]);
                   });
  inform("{} holds {} samples.", target.string(), splits_.size());
}

}  // namespace candle
