#pragma once

#include <string>
#include <vector>

#include "candle/head/head.hpp"
#include "candle/report/image.hpp"

namespace candle {

struct CortexView {
  std::string caption;
  std::string png;
};

/// From dark red at 0 to pale yellow at 1.
Colour heat_colour(float share);

/// The cortex from six sides. Regions in `active` are coloured by `map`, from the weakest of them to the
/// strongest.
std::vector<CortexView> draw_cortex(const Head& head, const Vector& map, const std::vector<int>& active);

}  // namespace candle
