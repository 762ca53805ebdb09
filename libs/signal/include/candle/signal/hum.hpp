#pragma once

#include "candle/core/matrix.hpp"

namespace candle {

/// A notch: takes from each row the sinusoid of `hertz` that fits it, anew every quarter of a second. Unlike
/// a recursive notch it does not ring at the ends. `first` is the place of the first sample in a longer
/// signal, whose parts then all get the same fits.
void remove_hum(MatrixView signals, double hertz, double rate, Index first = 0);

/// Whether any row has a line at `hertz` that is 30 times as strong as the spectrum beside it, and holds a
/// hundredth of the power of the row's steps.
bool has_hum(const ConstMatrixView& signals, double hertz, double rate);

}  // namespace candle
