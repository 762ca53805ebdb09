#pragma once

#include <vector>

#include "candle/geometry/frames.hpp"

namespace candle {

/// 2 |A and B| / (|A| + |B|), for ascending lists of regions; 1 if both are empty.
double dice(const std::vector<int>& a, const std::vector<int>& b);

/// The larger of the two directed 95th percentiles of nearest-neighbour distance between two sets of regions,
/// in metres. If just one set is empty, it is the diagonal of the box around all regions.
double hausdorff_95(const std::vector<int>& a, const std::vector<int>& b, const Points& positions);

}  // namespace candle
