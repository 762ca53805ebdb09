#pragma once

#include "candle/core/matrix.hpp"

namespace candle {

/// How many inputs on each side enter an output, when outputs lie `step` inputs apart.
Index resampling_reach(double step);

/// As `resample`, but only the outputs at `start`, `start + step` and so on, counted in inputs. A long signal
/// can so be resampled piece by piece.
Matrix resample_part(const ConstMatrixView& signals, double start, double step, Index length);

/// The inputs that `resample_part` needs, of a signal with `size` samples.
struct InputRange {
  InputRange(double start, double step, Index length, Index size);

  Index first;
  Index count;
};

}  // namespace candle
