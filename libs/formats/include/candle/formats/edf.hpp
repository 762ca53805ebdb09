#pragma once

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"
#include "candle/signal/recording.hpp"

namespace candle {

/// EDF, EDF+ or BDF. Slower signals are resampled to the fastest one's rate. The header's patient and date
/// fields are never read.
Recording read_edf(const Path& file);

/// A short recording [channels, samples] as plain EDF, in one record.
void write_edf(const Path& file, const Names& channels, const Matrix& volts, double rate);

}  // namespace candle
