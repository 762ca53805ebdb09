#pragma once

#include <string>

#include "candle/head/subject.hpp"

namespace candle {

/// Electrodes on the scalp, in the surface frame.
struct Sensors {
  Names names;
  Points positions;
};

struct SensorOptions {
  std::string electrodes;  ///< a file, or the name of a standard cap; empty for all 10-05 positions
  std::string trans;       ///< a -trans.fif or "identity"; empty to fit
};

/// Puts electrodes on the subject's scalp, and says in `notes` how well they fitted.
Sensors place_sensors(const Subject& subject, const SensorOptions& options, Names& notes);

Sensors select_sensors(const Sensors& sensors, const std::vector<int>& indices);

}  // namespace candle
