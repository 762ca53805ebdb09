#pragma once

#include <array>
#include <vector>

#include "candle/core/matrix.hpp"

namespace candle {

/// A state-variable section. It has a biquad's response, but keeps its precision in single-precision
/// arithmetic when its frequency is a thousandth of the sampling rate.
struct FilterSection {
  float frequency;  ///< tan(pi f / rate)
  float damping;    ///< 1 / Q
};

/// A fourth-order Butterworth band-pass, applied forward and then backward. The signal is mirrored at its
/// ends.
class BandPass {
 public:
  /// How many signals `apply_interleaved` filters side by side.
  static constexpr int lanes = 16;

  BandPass(double low_hz, double high_hz, double rate);

  /// Filters each row.
  void apply(MatrixView signals) const;

  /// Filters `samples` rows of `lanes` values, aligned to 64 bytes.
  void apply_interleaved(float* signals, Index samples) const;

  /// How many mirrored samples are added at each end: one period of the lower edge.
  [[nodiscard]] Index padding() const { return padding_; }

  std::array<FilterSection, 2> high_pass{};
  std::array<FilterSection, 2> low_pass{};
  float gain = 1;

 private:
  Index padding_;
};

/// Where sample `index` of a signal mirrored at both ends comes from.
constexpr Index mirrored_index(Index index, Index size) {
  if (size == 1) return 0;
  const Index period = 2 * (size - 1);
  const Index phase = (index % period + period) % period;
  return phase < size ? phase : period - phase;
}

/// Each row at another rate, through a Kaiser-windowed sinc as in SciPy's resample_poly. The first sample
/// keeps its time, and the signal is mirrored at its ends.
Matrix resample(const ConstMatrixView& signals, double from_rate, double to_rate);

}  // namespace candle
