#pragma once

#include "candle/core/error.hpp"

namespace candle {

/// Draws a run's metrics.jsonl as curves.html beside it, which needs no network and reloads itself.
void write_training_curves(const Path& metrics);

}  // namespace candle
