#include "candle/dataset/layout.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "storage.hpp"

namespace candle {
namespace {

template <class Values>
std::uint32_t add_to_checksum(std::uint32_t running, const Values& values) {
  return checksum(std::as_bytes(std::span(values.data(), values.size())), running);
}

/// Numbers are stored as 32-bit integers, and names as strings.
template <class Field>
using Stored = std::conditional_t<std::is_same_v<Field, std::string>, std::string, int>;

template <class Entry, class Field>
void write_column(HighFive::File& file, const std::string& name, const std::vector<Entry>& entries,
                  Field Entry::* field) {
  std::vector<Stored<Field>> column;
  column.reserve(entries.size());
  for (const Entry& entry : entries) column.push_back(static_cast<Stored<Field>>(entry.*field));
  hdf5::write(file, name, column);
}

template <class Entry, class Field>
void read_column(const HighFive::File& file, const std::string& name, std::vector<Entry>& entries,
                 Field Entry::* field) {
  const auto column = hdf5::read<std::vector<Stored<Field>>>(file, name);
  if (entries.empty()) entries.resize(column.size());
  if (column.size() != entries.size())
    throw InputError(file.getName(), "is damaged: {} has the wrong length", name);
  for (size_t i = 0; i < column.size(); ++i) entries[i].*field = static_cast<Field>(column[i]);
}

template <class CatalogueType, class Visit>
void for_each_column(CatalogueType& catalogue, const Visit& visit) {
  visit("heads/name", catalogue.heads, &HeadEntry::name);
  visit("heads/subject", catalogue.heads, &HeadEntry::subject);
  visit("heads/synthetic", catalogue.heads, &HeadEntry::synthetic);
  visit("heads/split", catalogue.heads, &HeadEntry::split);
  visit("heads/connectome", catalogue.heads, &HeadEntry::connectome);
  visit("patterns/name", catalogue.patterns, &Pattern::name);
  visit("patterns/cluster", catalogue.patterns, &Pattern::cluster);
  visit("simulations/pattern", catalogue.simulations, &SimulationEntry::pattern);
  visit("simulations/condition", catalogue.simulations, &SimulationEntry::condition);
  visit("simulations/trial", catalogue.simulations, &SimulationEntry::trial);
  visit("simulations/split", catalogue.simulations, &SimulationEntry::split);
  visit("simulations/connectome", catalogue.simulations, &SimulationEntry::connectome);
}

void write_neighbours(HighFive::File& file, const Neighbours& neighbours) {
  std::vector<int> pairs;
  for (int region = 0; region < std::ssize(neighbours); ++region)
    for (const int other : neighbours[region]) pairs.insert(pairs.end(), {region, other});
  hdf5::write(file, "neighbours", pairs.data(), {std::ssize(pairs) / 2, 2});
}

Neighbours read_neighbours(const HighFive::File& file, Index regions) {
  const Eigen::MatrixXi pairs = hdf5::read_matrix(file, "neighbours").cast<int>();
  if (pairs.cols() != 2 || (pairs.array() < 0 || pairs.array() >= static_cast<int>(regions)).any())
    throw InputError(file.getName(), "is damaged: its neighbours are not pairs of regions");
  Neighbours neighbours(regions);
  for (const auto& pair : pairs.rowwise()) neighbours[pair[0]].push_back(pair[1]);
  return neighbours;
}

void write_catalogue(HighFive::File& file, const Catalogue& catalogue) {
  file.createAttribute("inputs_checksum", catalogue.inputs_checksum);
  hdf5::write(file, "channels", catalogue.channels);
  if (!catalogue.channel_types.empty()) hdf5::write(file, "channel_types", catalogue.channel_types);
  hdf5::write(file, "regions", catalogue.regions);
  hdf5::write(file, "connectomes", catalogue.connectomes);
  hdf5::write(file, "recorded_noise", catalogue.recorded_noise);
  write_neighbours(file, catalogue.neighbours);
  for_each_column(catalogue, [&](const char* name, const auto& entries, auto field) {
    write_column(file, name, entries, field);
  });
  const Index regions = std::ssize(catalogue.regions);
  std::vector<std::uint8_t> active(catalogue.patterns.size() * regions);
  for (Index row = 0; const Pattern& pattern : catalogue.patterns) {
    for (const int region : pattern.regions) active[row * regions + region] = 1;
    ++row;
  }
  hdf5::write(file, "patterns/active", active.data(), {std::ssize(catalogue.patterns), regions});
  hdf5::write(file, "patterns/held_out", catalogue.held_out_patterns);
}

void claim_records(HighFive::File& file, const Catalogue& catalogue) {
  const Index heads = std::ssize(catalogue.heads);
  const Index simulations = std::ssize(catalogue.simulations);
  const Index channels = std::ssize(catalogue.channels);
  const Index regions = std::ssize(catalogue.regions);
  const std::vector<std::uint64_t> unsealed(std::max(heads, simulations));
  using HighFive::create_datatype;
  hdf5::create(file, "complete", {1}, create_datatype<int>()).write_raw(unsealed.data());
  hdf5::create(file, "heads/seal", {heads}, create_datatype<std::uint64_t>()).write_raw(unsealed.data());
  hdf5::create(file, "simulations/seal", {simulations}, create_datatype<std::uint64_t>())
      .write_raw(unsealed.data());
  hdf5::create(file, "heads/skipped", {heads}, create_datatype<int>());
  hdf5::create(file, "heads/note", {heads},
               HighFive::FixedLengthStringType(note_bytes, HighFive::StringPadding::NullPadded,
                                               HighFive::CharacterSet::Utf8));
  hdf5::create(file, "heads/leadfield", {heads, channels, regions}, create_datatype<float>(), "V/(A m)");
  if (const Index mistakes = std::ssize(stored_mistakes(catalogue.config)); mistakes > 0)
    hdf5::create(file, "heads/wrong_gain", {heads, mistakes, channels, regions}, create_datatype<float>(),
                 "V m/A");
  hdf5::create(file, "heads/area", {heads, regions}, create_datatype<float>(), "m^2");
  hdf5::create(file, "heads/position", {heads, regions, 3}, create_datatype<double>(), "m");
  hdf5::create(file, "heads/electrodes", {heads, channels, 3}, create_datatype<double>(), "m");
  hdf5::create(file, "simulations/scale", {simulations, regions}, create_datatype<float>(), "mV");
  hdf5::create(file, "simulations/activity", {simulations, catalogue.samples, regions},
               create_datatype<std::int16_t>(), "scale")
      .createAttribute("rate", catalogue.rate);
}

}  // namespace

std::vector<Mistake> stored_mistakes(const Config& config) {
  std::vector<Mistake> mistakes;
  for (const std::string& name : config.texts("heads.mistakes")) {
    if (name.empty()) continue;
    const auto* const found = std::find(mistake_names.begin() + 1, mistake_names.end(), name);
    if (found == mistake_names.end())
      config.reject("heads.mistakes", "may name only conductivity, electrodes, both and template");
    mistakes.push_back(static_cast<Mistake>(found - mistake_names.begin()));
  }
  return mistakes;
}

std::uint32_t HeadRecord::checksum() const {
  const std::uint32_t sum = add_to_checksum(
      add_to_checksum(add_to_checksum(add_to_checksum(skipped ? 1 : 0, lead_field), area), position),
      electrodes);
  return wrong_gains.size() > 0 ? add_to_checksum(sum, wrong_gains) : sum;
}

std::uint32_t SimulationRecord::checksum() const {
  return add_to_checksum(add_to_checksum(0, values), scale);
}

const Names& dataset_sections() {
  static const Names sections = {"heads",       "sources", "dynamics",        "signal.rate",
                                 "signal.band", "split",   "noise.recordings"};
  return sections;
}

Path dataset_file(const Path& folder) { return folder / "dataset.h5"; }

double dataset_bytes(const Catalogue& catalogue) {
  const auto count = [](const auto& list) { return static_cast<double>(list.size()); };
  const double gains = 1 + count(stored_mistakes(catalogue.config));
  const double per_region = count(catalogue.heads) * (4 * gains * count(catalogue.channels) + 28) +
                            count(catalogue.patterns) +
                            count(catalogue.simulations) * (2 * static_cast<double>(catalogue.samples) + 4);
  return per_region * count(catalogue.regions) + 4 * count(catalogue.recorded_noise) +
         count(catalogue.heads) * (24 * count(catalogue.channels) + note_bytes);
}

void require_space(const Path& folder, double bytes) {
  if (const auto free = static_cast<double>(std::filesystem::space(folder).available); bytes > free)
    throw InputError(folder, "has {:.1f} GB free, but {:.1f} GB are needed", free / 1e9, bytes / 1e9);
}

void create_dataset(const Path& folder, const Catalogue& catalogue) {
  require_space(folder, dataset_bytes(catalogue));
  hdf5::write_file(dataset_file(folder), dataset_format(),
                   "leadfield: V/(A m); area: m^2; positions: m; activity times scale: mV",
                   catalogue.config.yaml(), [&](HighFive::File& file) {
                     write_catalogue(file, catalogue);
                     claim_records(file, catalogue);
                   });
}

Catalogue read_catalogue(const HighFive::File& file) {
  Catalogue catalogue;
  catalogue.config =
      Config::from_yaml(file.getAttribute("configuration").read<std::string>(), file.getName());
  file.getAttribute("inputs_checksum").read(catalogue.inputs_checksum);
  catalogue.channels = hdf5::read<Names>(file, "channels");
  if (file.exist("channel_types")) catalogue.channel_types = hdf5::read<Names>(file, "channel_types");
  if (!catalogue.channel_types.empty() && catalogue.channel_types.size() != catalogue.channels.size())
    throw InputError(file.getName(), "is damaged: channel_types has the wrong length");
  catalogue.regions = hdf5::read<Names>(file, "regions");
  catalogue.connectomes = hdf5::read<Names>(file, "connectomes");
  catalogue.recorded_noise = hdf5::read_matrix(file, "recorded_noise");
  catalogue.neighbours = read_neighbours(file, std::ssize(catalogue.regions));
  for_each_column(catalogue, [&](const char* name, auto& entries, auto field) {
    read_column(file, name, entries, field);
  });
  catalogue.held_out_patterns = hdf5::read<std::vector<int>>(file, "patterns/held_out");
  const auto activity = file.getDataSet("simulations/activity");
  catalogue.samples = static_cast<Index>(activity.getDimensions().at(1));
  activity.getAttribute("rate").read(catalogue.rate);

  const Matrix active = hdf5::read_matrix(file, "patterns/active");
  const auto has_pattern = [&](const SimulationEntry& entry) {
    return entry.pattern >= 0 && entry.pattern < active.rows();
  };
  if (active.rows() != std::ssize(catalogue.patterns) || active.cols() != std::ssize(catalogue.regions) ||
      !std::ranges::all_of(catalogue.simulations, has_pattern))
    throw InputError(file.getName(), "is damaged: its patterns do not agree with its simulations");
  for (Index pattern = 0; pattern < active.rows(); ++pattern)
    for (int region = 0; region < active.cols(); ++region)
      if (active(pattern, region) != 0) catalogue.patterns[pattern].regions.push_back(region);
  return catalogue;
}

}  // namespace candle
