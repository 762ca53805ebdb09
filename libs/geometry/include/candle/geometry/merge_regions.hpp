#pragma once

#include "candle/core/matrix.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// The members of each region of a coarser atlas.
using RegionGroups = std::vector<std::vector<int>>;

/// Joins the smallest region to a small, near neighbour until `count` are left, or none has a neighbour.
/// Regions without area are in no group.
RegionGroups merge_regions(const Neighbours& neighbours, const Points& position, const Vector& area,
                           int count);

}  // namespace candle
