#pragma once

#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/core/text.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

inline constexpr int no_region = -1;

/// A division of a surface's vertices into named regions.
struct Atlas {
  Names names;
  std::vector<int> vertex_region;
};

/// Where an atlas's regions lie on one cortex. A region without vertices has area 0, at the origin.
struct Regions {
  Vector area;      ///< m^2
  Points position;  ///< the area-weighted mean of the vertices
};

Regions measure_regions(const Mesh& cortex, const Atlas& atlas);

/// Regions that share an edge of the mesh.
Neighbours region_neighbours(const Mesh& cortex, const Atlas& atlas);

/// Divides the vertices of positive area into `count` compact patches of about equal area, by where they lie
/// on the unit sphere. Returns each vertex's patch.
std::vector<int> equal_area_patches(const Points& sphere, const std::vector<double>& areas, int count);

}  // namespace candle
