#pragma once

#include <vector>

#include "candle/core/matrix.hpp"

namespace candle::adaptive {

/// The likeliest regions, ascending: as many as make the expected Dice overlap with the sources greatest.
std::vector<int> best_overlapping_set(const Vector& probability);

}  // namespace candle::adaptive
