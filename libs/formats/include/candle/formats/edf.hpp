#pragma once

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"
#include "candle/core/text.hpp"

namespace candle {

/// A short recording [channels, samples] as plain EDF, in one record. `open_recording` reads EDF.
void write_edf(const Path& file, const Names& channels, const Matrix& volts, double rate);

}  // namespace candle
