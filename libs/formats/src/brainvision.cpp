#include <algorithm>
#include <fstream>
#include <set>

#include "brainvision_header.hpp"
#include "candle/core/files.hpp"
#include "candle/signal/channel_names.hpp"
#include "electrode_points.hpp"
#include "header_text.hpp"
#include "recording_readers.hpp"
#include "sample_blocks.hpp"

namespace candle {
namespace {

constexpr const char* common = "common infos";

/// Returns each channel's gain.
std::vector<double> read_channels(const BrainVisionHeader& header, RecordingFile& recording) {
  const Path& file = header.path();
  const Index count =
      count_in(header.text(common, "numberofchannels"), "NumberOfChannels", 1, most_channels, file);
  std::vector<double> gains;
  std::set<std::string> references;
  for (Index number = 1; number <= count; ++number) {
    const std::string entry = header.text("channel infos", fmt::format("ch{}", number));
    if (entry.empty()) throw InputError(file, "has {} channels, but no line for Ch{}", count, number);
    const Names fields = brainvision_fields(entry, 4);  // name, reference, resolution, unit
    const std::string unit = trimmed(fields[3]).empty() ? "µV" : fields[3];  // as the format defines
    const auto volts = volts_per_unit(unit);
    gains.push_back(volts.value_or(1) *
                    (trimmed(fields[2]).empty() ? 1 : number_in(fields[2], "resolution", file)));
    recording.channels.push_back({.name = fields[0],
                                  .type = channel_type(fields[0]),
                                  .unit = unit,
                                  .in_si = volts.has_value(),
                                  .site = fields[1].empty() ? fields[0] : fields[0] + "-" + fields[1]});
    if (recording.channels.back().type == "eeg" && volts) references.insert(fields[1]);
  }
  for (Channel& channel : recording.channels) {
    if (references.size() <= 1) channel.site.clear();
    if (!channel.in_si && !references.empty() && channel.type == "eeg") channel.type = "misc";
  }
  return gains;
}

/// Where others have coordinates, a channel with 0,0,0 is not on the scalp.
void read_coordinates(const BrainVisionHeader& header, RecordingFile& recording) {
  ElectrodeTable& table = recording.sensors.electrodes;
  std::vector<Channel*> off_scalp;
  for (int number = 1; Channel& channel : recording.channels) {
    const std::string entry = header.text("coordinates", fmt::format("ch{}", number++));
    if (entry.empty() || channel.type != "eeg") continue;
    const Names fields = brainvision_fields(entry, 3);
    const auto value = [&](int index) { return number_in(fields[index], "coordinate", header.path()); };
    if (value(0) == 0) {
      off_scalp.push_back(&channel);
      continue;
    }
    table.names.push_back(channel.name);
    table.positions.emplace_back(value(0) * direction_of(value(1), value(2)));
  }
  if (table.names.size() > off_scalp.size())
    for (Channel* channel : off_scalp) channel->type = "misc";
}

/// Copies a text file's numbers into a binary one, in their order.
std::shared_ptr<const DataFile> parse_ascii(const BrainVisionHeader& header, const Path& file, Index channels,
                                            bool multiplexed) {
  const auto skip = [&](const char* key) {
    const std::string field = header.text("ascii infos", lower_case(key));
    return field.empty() ? 0 : count_in(field, key, 0, 1000, header.path());
  };
  const Index skipped_lines = skip("SkipLines");
  const Index skipped_columns = skip("SkipColumns");
  const bool decimal_comma = header.text("ascii infos", "decimalsymbol") == ",";
  require_file(file);
  std::ifstream stream(file);
  const auto binary = DataFile::scratch(file);
  std::vector<float> values;
  Index width = multiplexed ? channels : 0;
  Index number = 0;
  for (std::string line; std::getline(stream, line);) {
    if (decimal_comma) std::ranges::replace(line, ',', '.');
    const auto fields = words(line, " \t\r,;");
    if (++number <= skipped_lines || fields.empty()) continue;
    const Index count = std::ssize(fields) - skipped_columns;
    if (width == 0) width = std::max<Index>(count, 1);
    if (count != width) throw InputError(file, "line {} has {} values, not {}", number, count, width);
    for (const auto field : std::span(fields).last(count)) {
      const auto value = parse_number(field);
      if (!value)
        throw InputError(file, "line {}: '{}' is not a number", number, as_utf8(field.substr(0, 40)));
      values.push_back(static_cast<float>(*value));
    }
    if (values.size() < 1U << 16U) continue;
    binary->append(std::as_bytes(std::span(values)));
    values.clear();
  }
  binary->append(std::as_bytes(std::span(values)));
  if (!multiplexed && binary->size() != channels * width * size_of(SampleType::float32))
    throw InputError(file, "does not have one line for each of its {} channels", channels);
  return binary;
}

SampleType binary_type(const BrainVisionHeader& header) {
  const std::string format = header.keyword("binary infos", "binaryformat");
  if (format == "int_16" || format.empty()) return SampleType::int16;
  if (format == "uint_16") return SampleType::uint16;
  if (format == "int_32") return SampleType::int32;
  if (format == "ieee_float_32") return SampleType::float32;
  throw InputError(header.path(), "has the BinaryFormat '{}', which cannot be read", format);
}

SampleBlock find_samples(const BrainVisionHeader& header, RecordingFile& recording) {
  const Index channels = std::ssize(recording.channels);
  const Path& file = recording.files.emplace_back(header.companion("datafile", ".eeg"));
  const bool multiplexed = header.keyword(common, "dataorientation") != "vectorized";
  const std::string points = header.text(common, "datapoints");
  const Index claimed = points.empty() ? 0 : count_in(points, "DataPoints", 0, most_samples, header.path());
  SampleBlock block;
  if (header.keyword(common, "dataformat") == "ascii") {
    block.file = parse_ascii(header, file, channels, multiplexed);
  } else {
    block = {.file = DataFile::open(file),
             .type = binary_type(header),
             .big_endian = header.keyword("binary infos", "usebigendianorder") == "yes"};
  }
  const Index size = size_of(block.type);
  block.count = block.file->size() / size / channels;
  // In a vectorized file of the wrong length, every channel but the first would be read from the wrong place.
  if (!multiplexed && (claimed > 0 ? claimed : block.count) * size * channels != block.file->size())
    throw InputError(file, "is cut short or damaged: its size does not fit its header");
  if (block.count < claimed)
    recording.notes.push_back(
        fmt::format("The data file has only {} of its {} samples.", block.count, claimed));
  block.channel_stride = multiplexed ? size : size * block.count;
  block.time_stride = multiplexed ? size * channels : size;
  return block;
}

void read_markers(const BrainVisionHeader& header, RecordingFile& recording) {
  const Path file = header.companion("markerfile", ".vmrk");
  if (std::error_code unusable_name; !std::filesystem::exists(file, unusable_name)) {
    if (!header.text(common, "markerfile").empty())
      recording.notes.emplace_back("The marker file is missing, so there are no events.");
    return;
  }
  recording.files.push_back(file);
  std::vector<Index> breaks;
  bool is_first = true;
  for (const std::string& entry : BrainVisionHeader(file).values("marker infos")) {
    const Names fields = brainvision_fields(entry, 4);  // type, description, position from 1, length
    const Index sample = count_in(fields[2], "marker position", -most_samples, most_samples, file) - 1;
    const bool starts_segment = fields[0] == "New Segment";
    if ((std::exchange(is_first, false) && starts_segment) || sample >= recording.samples()) continue;
    if (starts_segment) breaks.push_back(sample);
    recording.events.push_back({.onset = static_cast<double>(sample) / recording.rate,
                                .duration = parse_number(fields[3]).value_or(0) / recording.rate,
                                .label = fields[0] + "/" + fields[1]});
  }
  recording.break_at(breaks);
}

/// An average that Analyzer exports has a marker at its time 0.
void mark_average(const BrainVisionHeader& header, RecordingFile& recording) {
  if (header.keyword(common, "averaged") != "yes" || recording.stretches.size() > 1) return;
  const auto zero = std::ranges::find_if(
      recording.events, [](const Event& event) { return event.label.starts_with("Time 0/"); });
  const std::string trials = header.text(common, "averagedsegments");
  Stretch& average = recording.stretches.front();
  recording.kind = RecordingKind::averages;
  average.onset = zero == recording.events.end() ? 0 : -zero->onset;
  average.trials =
      trials.empty() ? 1 : std::max<int>(1, count_in(trials, "AveragedSegments", 0, 1 << 30, header.path()));
}

}  // namespace

RecordingFile open_brainvision(const Path& header_file) {
  const BrainVisionHeader header(header_file);
  if (header.values(common).empty()) throw InputError(header_file, "is not a BrainVision header");
  if (const std::string type = header.keyword(common, "datatype"); !type.empty() && type != "timedomain")
    throw InputError(header_file, "holds data of the type '{}', not signals in time", type);
  RecordingFile recording;
  const double microseconds =
      number_in(header.text(common, "samplinginterval"), "SamplingInterval", header_file);
  recording.rate = checked_rate(microseconds > 0 ? 1e6 / microseconds : 0, header_file);
  SampleBlocks blocks(read_channels(header, recording));
  read_coordinates(header, recording);
  blocks.add(find_samples(header, recording));
  recording.stretches = {{.count = blocks.samples()}};
  recording.fill = std::move(blocks);
  read_markers(header, recording);
  mark_average(header, recording);
  return recording;
}

}  // namespace candle
