#pragma once

#include <vector>

#include "candle/core/random.hpp"
#include "candle/core/text.hpp"
#include "candle/geometry/frames.hpp"

namespace candle {

/// The channels, ascending, that some laboratory might have of a dense array. Of electrodes alone: about
/// `count`, evenly spread down to a random height. With MEG: whole types of sensor. Either may lack a few.
std::vector<int> random_cap(const Points& sensors, const Names& types, int count, Random& random);

}  // namespace candle
