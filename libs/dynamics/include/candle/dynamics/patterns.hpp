#pragma once

#include <string>
#include <vector>

#include "candle/core/config.hpp"
#include "candle/core/random.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// The cluster of a pattern without sources.
inline constexpr int no_cluster = -1;

/// The regions that are sources together.
struct Pattern {
  std::string name;
  std::vector<int> regions;  ///< ascending
  int cluster = 0;           ///< patterns of one cluster are variations of each other
};

inline int pattern_count(const Config& config) {
  return config.integer("sources.count", {.low = 1, .high = 100'000});
}

/// Patches grown from random regions: `patches` of them, together covering the share `extent` of all regions.
std::vector<int> random_patches(const Neighbours& neighbours, Range patches, Range extent, Random& random);

/// One patch of the share `extent` of all regions, ascending. It is ragged, or grown ring by ring, or round.
std::vector<int> random_patch(const Neighbours& neighbours, const Points& positions, Range extent,
                              Random& random);

}  // namespace candle
