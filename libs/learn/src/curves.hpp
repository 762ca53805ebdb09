#pragma once

#include "candle/core/error.hpp"

namespace candle {

/// Draws a run's metrics.jsonl as a page that needs no network and reloads itself.
void write_curves(const Path& metrics, const Path& page);

}  // namespace candle
