#include <algorithm>
#include <cmath>

#include "candle/signal/channel_names.hpp"
#include "edf_samples.hpp"
#include "header_text.hpp"
#include "recording_readers.hpp"

namespace candle {
namespace {

constexpr Index header_block = 256;
constexpr Index largest_field = 99'999'999;

struct Header {
  EdfSamples layout;
  std::vector<Channel> channels;
  std::vector<EdfSignal> annotations;
  Index records = 0;
  Index claimed_records = 0;
  double record_seconds = 0;
  bool may_have_gaps = false;
};

/// The signals' header has each field for all signals, then the next field.
void add_signal(Header& header, std::string_view block, Index index, const Path& file) {
  const Index count = std::ssize(block) / header_block;
  const auto field = [&](Index start, Index width) {
    return block.substr(start * count + index * width, width);
  };
  const std::string name = as_utf8(trimmed(field(0, 16)));
  EdfSignal signal{
      .per_record = count_in(field(216, 8), "number of samples in a record", 1, largest_field, file),
      .first_byte = header.layout.record_bytes};
  header.layout.record_bytes += signal.per_record * header.layout.sample_bytes;
  if (name == "EDF Annotations" || name == "BDF Annotations") {
    header.annotations.push_back(signal);
    return;
  }

  const std::string unit = as_utf8(trimmed(field(96, 8)));
  const std::string type = channel_type(name);
  signal.is_trigger = type == "stim";
  const auto volts = volts_per_unit(signal.is_trigger ? "" : unit);
  const double physical_low = number_in(field(104, 8), "physical minimum", file);
  const double physical_high = number_in(field(112, 8), "physical maximum", file);
  const double digital_low = number_in(field(120, 8), "digital minimum", file);
  const double digital_high = number_in(field(128, 8), "digital maximum", file);
  // A channel with no range reads as flat, and is left out as such.
  const double gain =
      digital_high == digital_low ? 0 : (physical_high - physical_low) / (digital_high - digital_low);
  signal.gain = gain * volts.value_or(1);
  signal.offset = (physical_low - gain * digital_low) * volts.value_or(1);
  if (!(std::abs(signal.gain) + std::abs(signal.offset) < 1e12))
    throw InputError(file, "the physical range of {} is absurd", name);
  header.channels.push_back({.name = name, .type = type, .unit = unit, .in_si = volts.has_value()});
  header.layout.signals.push_back(signal);
  header.layout.fastest = std::max(header.layout.fastest, signal.per_record);
}

Header read_header(const Path& file) {
  Header header;
  const DataFile& data = *(header.layout.file = DataFile::open(file));
  const std::string fixed = data.read(0, std::min(header_block, data.size()));
  const bool is_bdf = fixed.starts_with("\377BIOSEMI");
  if (std::ssize(fixed) < header_block || (!is_bdf && trimmed(fixed.substr(0, 8)) != "0"))
    throw InputError(file, "is not an EDF or BDF file");
  header.layout.sample_bytes = is_bdf ? 3 : 2;
  header.may_have_gaps = fixed.substr(193, 4) == "DF+D";
  header.record_seconds = number_in(fixed.substr(244, 8), "record duration", file);
  const Index count = count_in(fixed.substr(252, 4), "number of signals", 1, most_channels, file);
  const std::string block = data.read(header_block, count * header_block);
  for (Index index = 0; index < count; ++index) add_signal(header, block, index, file);

  header.layout.header_bytes = (count + 1) * header_block;
  const Index present = (data.size() - header.layout.header_bytes) / header.layout.record_bytes;
  const Index claimed = count_in(fixed.substr(236, 8), "number of records", -1, largest_field, file);
  if (claimed > present)
    throw InputError(file, "is cut short: it has {} of its {} records", present, claimed);
  header.records = present;  // a recorder that was not stopped leaves -1, or an earlier count
  header.claimed_records = claimed;
  if (header.records == 0) throw InputError(file, "holds no samples");
  return header;
}

/// Adds a record's annotations to `events`. Returns the time of the first, which is when the record starts.
std::optional<double> parse_annotations(std::string_view bytes, std::vector<Event>& events) {
  constexpr double latest = 1e9;
  std::optional<double> record_onset;
  for (const auto list :
       words(bytes.substr(0, bytes.find_last_not_of('\0') + 1), std::string_view("\0", 1))) {
    const auto fields = split(list, "\x14");
    const auto times = split(fields[0], "\x15");
    const auto onset = parse_number(times[0]);
    if (!onset || std::abs(*onset) > latest) continue;
    if (!record_onset) record_onset = onset;
    const double duration = times.size() > 1 ? parse_number(times[1]).value_or(0) : 0;
    for (size_t i = 1; i < fields.size(); ++i)
      if (!fields[i].empty())
        events.push_back({.onset = *onset, .duration = duration, .label = as_utf8(fields[i])});
  }
  return record_onset;
}

void append_record(Recording& recording, Index per_record, std::optional<double> onset, const Path& file) {
  const double gap = onset ? *onset - recording.end_of(recording.stretches.back()) : 0;
  if (gap * recording.rate < -1)
    throw InputError(file, "the record at {} s starts before the one before it ends", *onset);
  if (gap * recording.rate > 1)
    recording.stretches.push_back({.first = recording.samples(), .count = 0, .onset = *onset});
  recording.stretches.back().count += per_record;
}

void read_timeline(const Header& header, Recording& recording, const Path& file) {
  const EdfSamples& layout = header.layout;
  double start = 0;
  for (Index record = 0; record < header.records; ++record) {
    std::optional<double> onset;
    for (const EdfSignal& signal : header.annotations) {
      const auto time = parse_annotations(
          layout.file->read(layout.header_bytes + record * layout.record_bytes + signal.first_byte,
                            signal.per_record * layout.sample_bytes),
          recording.events);
      if (!onset) onset = time;
    }
    if (record == 0) start = onset.value_or(0);
    if (!recording.stretches.empty())
      append_record(recording, layout.fastest,
                    header.may_have_gaps && onset ? std::optional(*onset - start) : std::nullopt, file);
  }
  for (Event& event : recording.events) event.onset -= start;
  if (!recording.stretches.empty())
    std::erase_if(recording.events, [&](const Event& event) {
      return event.onset > recording.end_of(recording.stretches.back());
    });
}

}  // namespace

RecordingFile open_edf(const Path& file) {
  Header header = read_header(file);
  RecordingFile recording;
  recording.channels = header.channels;
  if (!recording.channels.empty()) {
    if (header.record_seconds <= 0)
      throw InputError(file, "the header's record duration is {} s", header.record_seconds);
    recording.rate = checked_rate(static_cast<double>(header.layout.fastest) / header.record_seconds, file);
    recording.stretches.emplace_back();
  }
  if (header.claimed_records > 0 && header.claimed_records < header.records)
    recording.notes.push_back(
        fmt::format("The header counts {} records, but the file holds {}; all were read.",
                    header.claimed_records, header.records));
  read_timeline(header, recording, file);
  header.layout.stretches = recording.stretches;
  recording.fill = std::move(header.layout);
  return recording;
}

}  // namespace candle
