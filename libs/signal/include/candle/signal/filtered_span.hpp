#pragma once

#include <optional>
#include <span>

#include "candle/signal/preprocessing.hpp"
#include "candle/signal/recording.hpp"

namespace candle {

/// A part of a stretch, as it would be if the whole stretch had gone through `Preprocessing::apply`. It reads
/// enough on each side for the filter to settle. Times are in seconds from the stretch's first sample.
class FilteredSpan {
 public:
  /// Without `steps` the samples stay as they are, at the recording's rate. With them, hum at `notches` Hz
  /// is removed too.
  FilteredSpan(const Recording& recording, std::span<const int> rows, const Stretch& stretch, Range times,
               const std::optional<Preprocessing>& steps, std::span<const double> notches = {});

  /// How much is read on each side, in seconds.
  static double margin(const std::optional<Preprocessing>& steps);

  /// [rows, samples] at the output rate.
  [[nodiscard]] Matrix cut(double start, Index samples) const;

  /// Of each row, over all that was read within `times`.
  [[nodiscard]] Vector mean(Range times) const;

  /// Whether any sample was no number. Each such sample takes the value before it.
  [[nodiscard]] bool was_repaired() const { return was_repaired_; }

 private:
  Matrix values_;
  Index first_ = 0;
  double rate_;  ///< of `values_`
  std::optional<double> output_rate_;
  bool was_repaired_ = false;
};

}  // namespace candle
