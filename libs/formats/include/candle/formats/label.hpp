#pragma once

#include <vector>

#include "candle/core/error.hpp"
#include "candle/geometry/frames.hpp"

namespace candle {

/// Some vertices of one hemisphere.
struct Label {
  std::vector<int> vertices;
  Points positions;  ///< in surface RAS; some programs write zeros
};

/// FreeSurfer's text .label.
Label read_label(const Path& file);

}  // namespace candle
