#pragma once

#include "candle/core/matrix.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

struct GraphModes {
  Eigen::ArrayXf values;  ///< ascending
  Matrix vectors;         ///< [nodes, modes]
};

/// Up to `count` of the smoothest eigenvectors of a graph's Laplacian.
GraphModes smoothest_modes(const Neighbours& graph, Index count);

}  // namespace candle
