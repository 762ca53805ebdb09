#include "candle/signal/filtered_span.hpp"

#include <algorithm>
#include <cmath>

#include "candle/signal/filter.hpp"
#include "candle/signal/hum.hpp"
#include "candle/signal/resample_part.hpp"

namespace candle {
namespace {

/// Returns whether there were any.
bool hold_over_non_numbers(Matrix& values) {
  constexpr float absurd = 1e15F;
  if (values.cwiseAbs().sum() < absurd) return false;
  const auto is_sound = [](float value) { return std::abs(value) < absurd; };
  bool found = false;
  for (auto row : values.rowwise()) {
    const auto first = std::ranges::find_if(row, is_sound);
    float last = first == row.end() ? 0 : *first;
    for (float& value : row) {
      found = found || !is_sound(value);
      last = value = is_sound(value) ? value : last;
    }
  }
  return found;
}

}  // namespace

double FilteredSpan::margin(const std::optional<Preprocessing>& steps) {
  // The slowest pole of the filter decays by 1e-5 in this time.
  return steps ? 5 / std::min(steps->band.low, (steps->band.high - steps->band.low) / 2) : 1;
}

FilteredSpan::FilteredSpan(const Recording& recording, std::span<const int> rows, const Stretch& stretch,
                           Range times, const std::optional<Preprocessing>& steps,
                           std::span<const double> notches)
    : rate_(steps ? steps->rate : recording.rate) {
  constexpr double piece_values = 1 << 20;
  const double step = recording.rate / rate_;
  const auto length = static_cast<Index>(std::ceil(static_cast<double>(stretch.count) / step - 1e-9));
  first_ = std::clamp<Index>(std::lround((times.low - margin(steps)) * rate_), 0, length - 1);
  const Index count =
      std::clamp<Index>(std::lround((times.high + margin(steps)) * rate_), first_ + 1, length) - first_;
  if (!steps) {
    values_ = recording.read(rows, stretch.first + first_, count);
    was_repaired_ = hold_over_non_numbers(values_);
    return;
  }

  output_rate_ = steps->output_rate;
  values_.resize(std::ssize(rows), count);
  const Index piece =
      std::max(64L, std::lround(piece_values / std::max(step, 1.0) / static_cast<double>(rows.size())));
  Vector offset;  // in single precision, a large one would drown the signal
  for (Index done = 0; done < count; done += piece) {
    const Index outputs = std::min(piece, count - done);
    const double start = static_cast<double>(first_ + done) * step;
    const InputRange range(start, step, outputs, stretch.count);
    Matrix raw = recording.read(rows, stretch.first + range.first, range.count);
    was_repaired_ = hold_over_non_numbers(raw) || was_repaired_;
    if (done == 0) offset = raw.rowwise().mean();
    raw.colwise() -= offset;
    values_.middleCols(done, outputs) =
        resample_part(raw, start - static_cast<double>(range.first), step, outputs);
  }
  for (const double hertz : notches) remove_hum(values_, hertz, rate_, first_);
  BandPass(steps->band.low, steps->band.high, rate_).apply(values_);
}

Matrix FilteredSpan::cut(double start, Index samples) const {
  const double position = start * rate_ - static_cast<double>(first_);
  if (output_rate_) return resample_part(values_, position, rate_ / *output_rate_, samples);
  return values_.middleCols(std::clamp<Index>(std::lround(position), 0, values_.cols() - samples), samples);
}

Vector FilteredSpan::mean(Range times) const {
  const Index from = std::clamp<Index>(std::lround(times.low * rate_) - first_, 0, values_.cols() - 1);
  const Index to = std::clamp<Index>(std::lround(times.high * rate_) - first_, from + 1, values_.cols());
  return values_.middleCols(from, to - from).cast<double>().rowwise().mean().cast<float>();
}

}  // namespace candle
