#pragma once

#include <vector>

#include "candle/geometry/atlas.hpp"

namespace candle {

struct Dipole {
  Eigen::Vector3f position;
  Eigen::Vector3f moment;
};

/// Dipoles that are active together, and so share a column of the lead field.
using Source = std::vector<Dipole>;

/// Nearer to the inner skull than this, a boundary-element solution is no longer accurate.
inline constexpr double least_dipole_depth = 2.5 * millimetre;

/// For each region, its vertices' outward normals, weighted by area so that the weights sum to 1. A vertex
/// that is less than `least_dipole_depth` inside the inner skull is moved to that depth, and counted in
/// `notes`.
std::vector<Source> cortical_sources(const Mesh& cortex, const Atlas& atlas, const Regions& regions,
                                     const Mesh& inner_skull, Names& notes);

}  // namespace candle
