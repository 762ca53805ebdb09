#include "candle/formats/edf.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <map>

#include "candle/core/files.hpp"
#include "candle/core/text.hpp"
#include "candle/signal/channel_names.hpp"
#include "candle/signal/filter.hpp"

namespace candle {
namespace {

constexpr Index header_block = 256;
constexpr Index most_signals = 2048;
constexpr double most_values = 2e9;

struct Signal {
  Channel channel;
  bool holds_annotations = false;
  double gain = 1;
  double offset = 0;
  Index per_record = 0;
  Index first_byte = 0;
};

struct Header {
  Index sample_bytes = 2;
  Index record_bytes = 0;
  Index records = 0;
  double record_seconds = 0;
  bool may_have_gaps = false;
  std::vector<Signal> signals;
};

/// Header fields are meant to be ASCII; what is not is taken for Latin-1, as most writers mean it.
std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : trimmed(bytes)) {
    if (byte >= 0x80) text += static_cast<char>(0xc0U | (byte / 64U));
    text += static_cast<char>(byte >= 0x80 ? 0x80U | (byte % 64U) : byte);
  }
  return text;
}

std::optional<double> volts_per_unit(std::string_view unit) {
  // The micro sign in Latin-1, UTF-8 (twice) and Shift JIS.
  static const std::map<std::string, double> units = {
      {"v", 1},        {"mv", 1e-3},        {"uv", 1e-6},        {"nv", 1e-9},
      {"\xb5v", 1e-6}, {"\xc2\xb5v", 1e-6}, {"\xce\xbcv", 1e-6}, {"\x83\xcav", 1e-6}};
  const auto found = units.find(lower_case(trimmed(unit)));
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

double number_in(std::string_view field, const char* what, const Path& file) {
  std::string text(field);
  std::ranges::replace(text, ',', '.');
  const auto value = parse_number(text);
  if (!value) throw InputError(file, "the header's {} is '{}', not a number", what, from_latin1(field));
  return *value;
}

Index count_in(std::string_view field, const char* what, Index low, Index high, const Path& file) {
  const double value = number_in(field, what, file);
  if (value < static_cast<double>(low) || value > static_cast<double>(high) || value != std::floor(value))
    throw InputError(file, "the header's {} is {}; it must be from {} to {}", what, value, low, high);
  return static_cast<Index>(value);
}

/// The signals' header has each field for all signals, then the next field.
Signal parse_signal(std::string_view block, Index index, const Path& file) {
  const Index count = std::ssize(block) / header_block;
  const auto field = [&](Index start, Index width) {
    return block.substr(start * count + index * width, width);
  };
  Signal signal;
  const std::string name = from_latin1(field(0, 16));
  signal.holds_annotations = name == "EDF Annotations" || name == "BDF Annotations";
  signal.per_record = count_in(field(216, 8), "number of samples in a record", 1, 99'999'999, file);
  if (signal.holds_annotations) return signal;

  const auto volts = volts_per_unit(field(96, 8));
  signal.channel = {.name = name,
                    .type = channel_type(name),
                    .unit = from_latin1(field(96, 8)),
                    .in_volts = volts.has_value()};
  const double physical_low = number_in(field(104, 8), "physical minimum", file);
  const double physical_high = number_in(field(112, 8), "physical maximum", file);
  const double digital_low = number_in(field(120, 8), "digital minimum", file);
  const double digital_high = number_in(field(128, 8), "digital maximum", file);
  // A channel with no range reads as flat, and is left out as such.
  const double gain =
      digital_high == digital_low ? 0 : (physical_high - physical_low) / (digital_high - digital_low);
  signal.gain = gain * volts.value_or(1);
  signal.offset = (physical_low - gain * digital_low) * volts.value_or(1);
  if (std::max(std::abs(signal.gain), std::abs(signal.offset)) > 1e12)
    throw InputError(file, "the physical range of {} is absurd", name);
  return signal;
}

std::string read_exactly(std::istream& stream, Index count, const Path& file) {
  std::string bytes(count, '\0');
  if (!stream.read(bytes.data(), count)) throw InputError(file, "is cut short, or is not an EDF file");
  return bytes;
}

Header read_header(std::istream& stream, const Path& file) {
  const std::string fixed = read_exactly(stream, header_block, file);
  const bool is_bdf = fixed.starts_with("\377BIOSEMI");
  if (!is_bdf && trimmed(fixed.substr(0, 8)) != "0") throw InputError(file, "is not an EDF or BDF file");
  Header header;
  header.sample_bytes = is_bdf ? 3 : 2;
  header.may_have_gaps = fixed.substr(193, 4) == "DF+D";
  header.record_seconds = number_in(fixed.substr(244, 8), "record duration", file);
  const Index count = count_in(fixed.substr(252, 4), "number of signals", 1, most_signals, file);
  const std::string block = read_exactly(stream, count * header_block, file);
  for (Index index = 0; index < count; ++index) {
    Signal& signal = header.signals.emplace_back(parse_signal(block, index, file));
    signal.first_byte = header.record_bytes;
    header.record_bytes += signal.per_record * header.sample_bytes;
  }

  const auto data_bytes = static_cast<Index>(std::filesystem::file_size(file)) - (count + 1) * header_block;
  const Index present = data_bytes / header.record_bytes;
  const Index claimed = count_in(fixed.substr(236, 8), "number of records", -1, 99'999'999, file);
  if (claimed > present)
    throw InputError(file, "is cut short: it has {} of its {} records", present, claimed);
  header.records = claimed <= 0 ? present : claimed;  // a recorder that was not stopped leaves -1
  if (header.records == 0) throw InputError(file, "holds no samples");
  return header;
}

void decode_samples(const char* bytes, Index sample_bytes, const Signal& signal, float* samples) {
  for (Index i = 0; i < signal.per_record; ++i, bytes += sample_bytes) {
    int value = static_cast<std::int8_t>(bytes[sample_bytes - 1]) * 256 +
                static_cast<std::uint8_t>(bytes[sample_bytes - 2]);
    if (sample_bytes == 3) value = value * 256 + static_cast<std::uint8_t>(bytes[0]);
    samples[i] = static_cast<float>(signal.gain * value + signal.offset);
  }
}

/// Adds a record's annotations to `events`. Returns the time of the first, which is when the record starts.
std::optional<double> parse_annotations(std::string_view bytes, std::vector<Event>& events) {
  std::optional<double> record_onset;
  for (const auto list : words(bytes, std::string_view("\0", 1))) {
    const auto fields = split(list, "\x14");
    const auto times = split(fields[0], "\x15");
    const auto onset = parse_number(times[0]);
    if (!onset) continue;
    if (!record_onset) record_onset = onset;
    const double duration = times.size() > 1 ? parse_number(times[1]).value_or(0) : 0;
    for (size_t i = 1; i < fields.size(); ++i)
      if (!fields[i].empty())
        events.push_back({.onset = *onset, .duration = duration, .label = std::string(fields[i])});
  }
  return record_onset;
}

void append_record(Recording& recording, Index per_record, std::optional<double> onset, const Path& file) {
  const Stretch last = recording.stretches.back();
  const double gap = onset ? *onset - last.onset - static_cast<double>(last.count) / recording.rate : 0;
  if (gap * recording.rate < -1)
    throw InputError(file, "the record at {} s starts before the one before it ends", *onset);
  if (gap * recording.rate > 1)
    recording.stretches.push_back({.first = last.first + last.count, .count = 0, .onset = *onset});
  recording.stretches.back().count += per_record;
}

/// Spreads the samples at the start of a row over all of it, one stretch at a time.
void upsample_row(Recording& recording, Index row, Index per_record, Index fastest) {
  const Matrix slow = recording.samples.row(row).head(recording.samples.cols() / fastest * per_record);
  for (const Stretch& stretch : recording.stretches)
    recording.samples.row(row).segment(stretch.first, stretch.count) =
        resample(slow.middleCols(stretch.first / fastest * per_record, stretch.count / fastest * per_record),
                 static_cast<double>(per_record), static_cast<double>(fastest))
            .leftCols(stretch.count);
}

}  // namespace

Recording read_edf(const Path& file) {
  require_file(file);
  std::ifstream stream(file, std::ios::binary);
  const Header header = read_header(stream, file);
  std::vector<Signal> signals = header.signals;
  std::erase_if(signals, [](const Signal& signal) { return signal.holds_annotations; });
  if (signals.empty()) throw InputError(file, "holds annotations but no signals");
  if (header.record_seconds <= 0)
    throw InputError(file, "the header's record duration is {} s", header.record_seconds);

  const Index fastest = std::ranges::max(signals, {}, &Signal::per_record).per_record;
  if (static_cast<double>(fastest * header.records) * static_cast<double>(signals.size()) > most_values)
    throw InputError(file, "has more than {:.0f} samples over all channels, the limit", most_values);
  Recording recording;
  recording.rate = static_cast<double>(fastest) / header.record_seconds;
  recording.samples.resize(std::ssize(signals), fastest * header.records);
  recording.stretches.emplace_back();

  double start = 0;
  for (Index record = 0; record < header.records; ++record) {
    const std::string bytes = read_exactly(stream, header.record_bytes, file);
    for (Index row = 0; const Signal& signal : signals)
      decode_samples(&bytes[signal.first_byte], header.sample_bytes, signal,
                     &recording.samples(row++, record * signal.per_record));
    std::optional<double> onset;
    for (const Signal& signal : header.signals) {
      if (!signal.holds_annotations) continue;
      const auto time = parse_annotations(
          std::string_view(bytes).substr(signal.first_byte, signal.per_record * header.sample_bytes),
          recording.events);
      if (!onset) onset = time;
    }
    if (record == 0) start = onset.value_or(0);
    append_record(recording, fastest,
                  header.may_have_gaps && onset ? std::optional(*onset - start) : std::nullopt, file);
  }
  for (Event& event : recording.events) event.onset -= start;
  for (Index row = 0; row < std::ssize(signals); ++row) {
    recording.channels.push_back(signals[row].channel);
    if (signals[row].per_record != fastest) upsample_row(recording, row, signals[row].per_record, fastest);
  }
  return recording;
}

}  // namespace candle
