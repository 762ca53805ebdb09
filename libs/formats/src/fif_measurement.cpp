#include "fif_measurement.hpp"

#include <algorithm>
#include <map>

#include "fif_records.hpp"
#include "header_text.hpp"
#include "recording_readers.hpp"

namespace candle::fif {
namespace {

std::string type_of(int kind, int coil_type) {
  constexpr int current_source_density = 6;
  static const std::map<int, std::string> others = {
      {3, "stim"}, {202, "eog"}, {301, "ref_meg"}, {302, "emg"}, {402, "ecg"}, {802, "seeg"}, {902, "ecog"}};
  if (kind == channel_kind::meg) return is_planar_gradiometer(coil_type) ? "grad" : "mag";
  if (kind == channel_kind::eeg) return coil_type == current_source_density ? "csd" : "eeg";
  return others.contains(kind) ? others.at(kind) : "misc";
}

Names bad_channels(const Block& parent) {
  Names names;
  for (const Block* block : parent.all_blocks(block::bad_channels))
    std::ranges::copy(name_list(*block, tag::channel_names), std::back_inserter(names));
  return names;
}

void lengthen_names(Names& names, const std::vector<ChannelRecord>& records) {
  for (const ChannelRecord& record : records)
    if (record.short_name != record.name) std::ranges::replace(names, record.short_name, record.name);
}

/// The average reference is left out, since it is always applied.
std::vector<Projection> read_projections(const File& file, const Block& info) {
  constexpr int average_reference = 10;
  std::vector<Projection> projections;
  for (const Block* item : info.all_blocks(block::projection)) {
    if (file.integer(*item, tag::projection_kind) == average_reference) continue;
    const Names channels = name_list(*item, tag::projection_channels);
    const auto values = file.numbers(*item, tag::projection_vectors);
    if (channels.empty() || values.size() % channels.size() != 0)
      throw InputError(file.path(), "holds a projection that is damaged");
    const Names name = name_list(*item, item->find(tag::name) != nullptr ? tag::name : tag::comment);
    projections.push_back({.name = name.empty() ? "unnamed" : name.front(),
                           .channels = channels,
                           .vectors = Eigen::MatrixXd::Map(values.data(), std::ssize(channels),
                                                           std::ssize(values) / std::ssize(channels))
                                          .transpose()
                                          .cast<float>()});
    if (!projections.back().vectors.allFinite())
      throw InputError(file.path(), "holds a projection that is damaged");
  }
  return projections;
}

}  // namespace

Names name_list(const Block& block, int tag_kind) {
  constexpr std::string_view colon = "{COLON}";
  const Tag* list = block.find(tag_kind);
  Names names;
  if (list == nullptr) return names;
  for (const auto part : split(list->data, ":")) {
    std::string& name = names.emplace_back(as_utf8(part));
    for (size_t at = 0; (at = name.find(colon, at)) != std::string::npos;)
      name.replace(at, colon.size(), ":");
  }
  return names;
}

Gains read_measurement(const File& file, RecordingFile& recording) {
  static const std::map<int, std::string> units = {{107, "V"}, {112, "T"}, {201, "T/m"}};
  const auto infos = file.root().all_blocks(block::measurement_info);
  if (infos.empty()) throw InputError(file.path(), "is a FIF file, but holds no recording");
  const Block& info = *infos.front();
  recording.rate =
      checked_rate(file.reader(file.require(info, tag::sampling_rate)).read<float>(), file.path());
  const Index count = checked_count(file.integer(info, tag::channel_count), "number of channels", 1,
                                    most_channels, file.path());
  const auto records = read_channel_records(file, info);
  if (std::ssize(records) != count)
    throw InputError(file.path(), "claims {} channels, but describes {}", count, records.size());

  Names bad = bad_channels(info);
  lengthen_names(bad, records);
  Gains gains;
  for (const ChannelRecord& record : records) {
    const std::string type = type_of(record.kind, record.coil_type);
    const bool in_si = units.contains(record.unit) && type != "stim";
    recording.channels.push_back({.name = record.name,
                                  .type = type,
                                  .unit = in_si ? units.at(record.unit) : "",
                                  .in_si = in_si,
                                  .is_bad = std::ranges::contains(bad, record.name)});
    gains.raw.push_back(record.range * record.calibration);
    gains.processed.push_back(record.calibration);
  }
  recording.projections = read_projections(file, info);
  for (Projection& projection : recording.projections) lengthen_names(projection.channels, records);
  recording.sensors = read_sensors(file, info);
  return gains;
}

}  // namespace candle::fif

namespace candle {

Covariance read_fif_covariance(const Path& file) {
  using namespace fif;
  const File contents(file);
  const auto blocks = contents.root().all_blocks(block::covariance);
  if (blocks.empty()) throw InputError(file, "holds no covariance");
  const Block& found = *blocks.front();
  Covariance covariance{
      .channels = name_list(found, tag::row_names), .values = {}, .bad_channels = bad_channels(found)};
  const Index size = checked_count(static_cast<double>(covariance.channels.size()), "number of channels", 1,
                                   most_channels, file);
  const bool is_diagonal = found.find(tag::covariance) == nullptr;
  const auto values = contents.numbers(found, is_diagonal ? tag::covariance_diagonal : tag::covariance);
  if (std::ssize(values) != (is_diagonal ? size : size * (size + 1) / 2))
    throw InputError(file, "holds a covariance whose size does not fit its {} channels", size);
  covariance.values.setZero(size, size);
  for (Index row = 0, next = 0; row < size; ++row)  // the lower triangle, row by row
    for (Index column = is_diagonal ? row : 0; column <= row; ++column)
      covariance.values(row, column) = covariance.values(column, row) = values[next++];
  if (!covariance.values.allFinite() || covariance.values.diagonal().minCoeff() < 0)
    throw InputError(file, "holds a covariance that is damaged");
  return covariance;
}

}  // namespace candle
