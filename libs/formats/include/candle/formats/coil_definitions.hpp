#pragma once

#include <map>
#include <vector>

#include "candle/core/error.hpp"
#include "candle/geometry/frames.hpp"

namespace candle {

/// A MEG sensor's output is the sum, over its points, of the field dotted with `weight`.
struct CoilPoint {
  Point position;
  Point weight;
};

using Coil = std::vector<CoilPoint>;

Coil transformed(Coil coil, const Eigen::Affine3d& affine);

/// The most accurate integration rule of each coil type in MNE's coil_def.dat, on the coil's own axes.
std::map<int, Coil> read_coil_definitions(const Path& file);

}  // namespace candle
