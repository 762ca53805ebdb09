#include "edf_samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>

#include "candle/signal/resample_part.hpp"

namespace candle {
namespace {

constexpr Index piece_bytes = 1 << 18;

void decode(const std::byte* bytes, Index sample_bytes, const EdfSignal& signal, std::span<float> samples) {
  // BioSemi keeps the amplifier's state in the upper bits of its triggers, and gives them a range in volts.
  const bool is_status = signal.is_trigger && sample_bytes == 3;
  const double gain = is_status ? 1 : signal.gain;
  const double offset = is_status ? 0 : signal.offset;
  const auto two_bytes = [&](size_t at) {
    std::int16_t value = 0;
    std::memcpy(&value, bytes + at, sizeof value);
    return value;
  };
  if (sample_bytes == 2) {
    for (size_t i = 0; i < samples.size(); ++i)
      samples[i] = static_cast<float>(gain * two_bytes(2 * i) + offset);
    return;
  }
  for (size_t i = 0; i < samples.size(); ++i) {
    const int value = two_bytes(3 * i + 1) * 256 + static_cast<int>(bytes[3 * i]);
    samples[i] = static_cast<float>(
        gain * (is_status ? static_cast<unsigned>(value) % 0x20000 + 0.0 : value) + offset);
  }
}

/// Signals of one rate, at that rate.
void read_native(const EdfSamples& edf, std::span<const int> rows, Index first, MatrixView samples) {
  const Index per_record = edf.signals[rows.front()].per_record;
  const Index last_record = (first + samples.cols() - 1) / per_record;
  std::vector<std::byte> bytes;
  Index held_from = 0;
  for (Index done = 0; done < samples.cols();) {
    const Index record = (first + done) / per_record;
    const Index within = (first + done) % per_record;
    const Index count = std::min(per_record - within, samples.cols() - done);
    const Index record_start = edf.header_bytes + record * edf.record_bytes;
    for (Index row = 0; const int channel : rows) {
      const EdfSignal& signal = edf.signals[channel];
      const Index offset = record_start + signal.first_byte + within * edf.sample_bytes;
      if (offset < held_from || offset + count * edf.sample_bytes > held_from + std::ssize(bytes)) {
        // Short records are read many at a time, long ones signal by signal.
        const Index records = std::min(piece_bytes / edf.record_bytes, last_record + 1 - record);
        held_from = records > 0 ? record_start : offset;
        bytes.resize(records > 0 ? records * edf.record_bytes : count * edf.sample_bytes);
        edf.file->read(held_from, bytes);
      }
      decode(&bytes[offset - held_from], edf.sample_bytes, signal, std::span(&samples(row++, done), count));
    }
    done += count;
  }
}

/// Slower signals of one rate, within one stretch. `first` counts from the start of the stretch.
Matrix read_upsampled(const EdfSamples& edf, std::span<const int> rows, const Stretch& stretch, Index first,
                      Index count) {
  const Index per_record = edf.signals[rows.front()].per_record;
  const double step = static_cast<double>(per_record) / static_cast<double>(edf.fastest);
  const InputRange range(static_cast<double>(first) * step, step, count,
                         stretch.count / edf.fastest * per_record);
  Matrix slow(std::ssize(rows), range.count);
  read_native(edf, rows, stretch.first / edf.fastest * per_record + range.first, slow);
  const double start = static_cast<double>(first) * step - static_cast<double>(range.first);
  Matrix fast = resample_part(slow, start, step, count);
  for (Index row = 0; row < fast.rows(); ++row)
    for (Index t = 0; t < count && edf.signals[rows[row]].is_trigger; ++t)
      fast(row, t) = slow(
          row, std::min(static_cast<Index>(start + static_cast<double>(t) * step + 1e-9), range.count - 1));
  return fast;
}

}  // namespace

void EdfSamples::operator()(std::span<const int> rows, Index first, MatrixView samples) const {
  const auto is_fastest = [&](int channel) { return signals[channel].per_record == fastest; };
  if (std::ranges::all_of(rows, is_fastest)) return read_native(*this, rows, first, samples);

  std::map<Index, std::array<std::vector<int>, 2>> by_rate;  // the channels, and their places among `rows`
  for (int place = 0; const int channel : rows) {
    by_rate[signals[channel].per_record][0].push_back(channel);
    by_rate[signals[channel].per_record][1].push_back(place++);
  }
  auto stretch = std::ranges::upper_bound(stretches, first, {}, &Stretch::first) - 1;
  for (Index done = 0; done < samples.cols(); ++stretch) {
    const Index count = std::min(samples.cols() - done, stretch->first + stretch->count - first - done);
    for (const auto& [per_record, group] : by_rate) {
      Matrix values(std::ssize(group[0]), count);
      if (per_record == fastest)
        read_native(*this, group[0], first + done, values);
      else
        values = read_upsampled(*this, group[0], *stretch, first + done - stretch->first, count);
      for (Index row = 0; const int place : group[1])
        samples.row(place).segment(done, count) = values.row(row++);
    }
    done += count;
  }
}

}  // namespace candle
