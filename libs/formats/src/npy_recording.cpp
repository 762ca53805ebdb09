#include <cmath>
#include <map>

#include "bids.hpp"
#include "candle/signal/channel_names.hpp"
#include "header_text.hpp"
#include "npy.hpp"
#include "recording_readers.hpp"
#include "sample_blocks.hpp"

namespace candle {
namespace {

/// Returns each channel's gain.
std::vector<double> read_channels(const Path& file, RecordingFile& recording) {
  const NamedTable table(file, bids::channel_titles);
  checked_count(static_cast<double>(table.rows().size()), "number of channels", 1, most_channels, file);
  std::vector<double> gains;
  for (const TableRow& row : table.rows()) {
    const std::string name = table.text(row, bids::channel_titles);
    const std::string unit = table.text(row, {"units", "unit"});
    const auto volts = volts_per_unit(unit);
    gains.push_back(volts.value_or(1));
    recording.channels.push_back(
        {.name = name, .type = channel_type(name), .unit = unit, .in_si = volts.has_value()});
    bids::describe_channel(table, row, recording.channels.back());
    if (recording.rate == 0) recording.rate = table.number(row, {"sampling_frequency", "sfreq"}).value_or(0);
  }
  return gains;
}

SampleType sample_type(const NpyHeader& header, const Path& file) {
  static const std::map<std::string, SampleType> types = {
      {"i2", SampleType::int16}, {"u2", SampleType::uint16},  {"i4", SampleType::int32},
      {"i8", SampleType::int64}, {"f4", SampleType::float32}, {"f8", SampleType::float64}};
  if (!types.contains(header.type))
    throw InputError(file, "has the type '{}', which cannot be read", header.type);
  return types.at(header.type);
}

/// A table of the array's name has a row for each trial: when its event comes, and of which type it is.
void describe_trials(const Path& array_file, RecordingFile& recording) {
  const Path file = Path(array_file).replace_extension(".tsv");
  if (!std::filesystem::exists(file)) return;
  const NamedTable table(recording.files.emplace_back(file), {"zero_time", "trial_type"});
  if (table.rows().size() != recording.stretches.size())
    throw InputError(file, "has {} rows, but the array has {} trials", table.rows().size(),
                     recording.stretches.size());
  for (size_t trial = 0; const TableRow& row : table.rows()) {
    Stretch& epoch = recording.stretches[trial++];
    epoch.onset = -std::abs(table.seconds(row, "zero_time").value_or(0));
    epoch.label = table.text(row, {"trial_type"});
  }
}

}  // namespace

std::optional<Path> find_channel_table(const Path& array) {
  for (const char* ending : {"_channels.tsv", "_channels.csv", "-channels.tsv", ".channels.tsv"})
    if (Path beside = array.parent_path() / (recording_stem(array) + ending); std::filesystem::exists(beside))
      return beside;
  return bids::find_sidecar(array, "channels.tsv");
}

RecordingFile open_npy(const Path& file, const ArrayOptions& options) {
  const auto data = DataFile::open(file);
  const NpyHeader header = parse_npy_header(data->read(0, std::min<Index>(data->size(), 1 << 16)), file);
  const auto& shape = header.shape;
  if (shape.size() != 2 && shape.size() != 3)
    throw InputError(file, "must be [channels, samples] or [trials, channels, samples]");
  const SampleType type = sample_type(header, file);
  std::vector<Index> strides(shape.size());
  Index bytes = size_of(type);
  for (size_t i = 0; i < shape.size(); ++i) {
    const size_t axis = header.fortran_order ? i : shape.size() - 1 - i;
    if (shape[axis] == 0) throw InputError(file, "holds no samples");
    if (shape[axis] > data->size() / bytes)
      throw InputError(file, "is cut short: its header claims more than it holds");
    strides[axis] = std::exchange(bytes, bytes * shape[axis]);
  }

  RecordingFile recording;
  recording.rate = options.rate;
  const Path table =
      options.channel_table.empty() ? find_channel_table(file).value_or(Path()) : options.channel_table;
  if (table.empty())
    throw InputError(file, "needs a table of its channels: {}_channels.tsv beside it, or --channel-table",
                     recording_stem(file));
  SampleBlocks blocks(read_channels(recording.files.emplace_back(table), recording));
  if (recording.rate == 0)
    throw InputError(table, "has no sampling_frequency; add that column, or give --rate");
  checked_rate(recording.rate, table);
  size_t channel_axis = shape.size() - 2;
  size_t time_axis = shape.size() - 1;
  if (shape[channel_axis] != std::ssize(recording.channels)) std::swap(channel_axis, time_axis);
  if (shape[channel_axis] != std::ssize(recording.channels))
    throw InputError(file, "has {} channels, but {} lists {}", shape[time_axis], table.filename().string(),
                     recording.channels.size());

  const bool has_trials = shape.size() == 3;
  for (Index trial = 0; trial < (has_trials ? shape[0] : 1); ++trial) {
    recording.stretches.push_back({.first = blocks.samples(), .count = shape[time_axis]});
    blocks.add({.file = data,
                .type = type,
                .big_endian = header.big_endian,
                .offset = header.data_offset + trial * strides[0],
                .count = shape[time_axis],
                .channel_stride = strides[channel_axis],
                .time_stride = strides[time_axis]});
  }
  recording.fill = std::move(blocks);
  if (has_trials) {
    recording.kind = RecordingKind::epochs;
    describe_trials(file, recording);
  }
  return recording;
}

}  // namespace candle
