#pragma once

#include "candle/core/config.hpp"
#include "candle/core/matrix.hpp"
#include "candle/head/sensors.hpp"

namespace candle {

/// The recordings of `noise.recordings` on a cap's channels, preprocessed and joined: [channels, samples] at
/// `rate` Hz, each at unit RMS. Channels that a recording lacks are interpolated.
Matrix load_recorded_noise(const Config& config, const Sensors& sensors, double rate);

}  // namespace candle
