#pragma once

#include "candle/report/image.hpp"

namespace candle {

/// From dark red at 0 to pale yellow at 1.
Colour heat_colour(float share);

}  // namespace candle
