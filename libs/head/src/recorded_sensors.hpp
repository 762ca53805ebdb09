#pragma once

#include "candle/head/head_cache.hpp"

namespace candle {

/// As `place_sensors`, for a recording's own positions. Where those of an EEG cap cannot be fitted but its
/// names are standard, the standard positions stand in, and `notes` says so.
Sensors place_recorded_sensors(const Subject& subject, const RecordedSensors& recorded,
                               const SensorOptions& options, Names& notes);

}  // namespace candle
