#pragma once

#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/geometry/frames.hpp"

namespace candle::adaptive {

/// The regions to call sources, ascending: the likeliest, as many as make the expected overlap greatest, and
/// one for each further place that probably holds a source though no single region there is likely.
std::vector<int> active_set(const Vector& probability, const Points& positions);

}  // namespace candle::adaptive
