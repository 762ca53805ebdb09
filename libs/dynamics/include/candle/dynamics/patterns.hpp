#pragma once

#include <string>
#include <vector>

#include "candle/core/config.hpp"
#include "candle/core/random.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// The regions that are sources together.
struct Pattern {
  std::string name;
  std::vector<int> regions;  ///< ascending
  int cluster = 0;           ///< patterns of one cluster are variations of each other
};

/// Patches grown from random regions: `patches` of them, together covering the share `extent` of all regions.
std::vector<int> random_patches(const Neighbours& neighbours, Range patches, Range extent, Random& random);

}  // namespace candle
