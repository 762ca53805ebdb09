#pragma once

#include <string>

#include "candle/core/matrix.hpp"

namespace candle {

/// An SVG of all channels laid over each other, with a line at the time `marked`. `eeg` is in volts, times in
/// seconds.
std::string butterfly_plot(const Matrix& eeg, double onset, double rate, double marked);

}  // namespace candle
