#pragma once

#include <array>
#include <vector>

#include "tiled_shells.hpp"

namespace candle {

/// What the three-point rule needs of a triangle. Edge k runs from corner k to corner k + 1.
struct FarElement {
  Triangle corners;
  std::array<int, 3> edges;       ///< indices into `Elements::midpoints`
  Eigen::Vector3f scaled_normal;  ///< times a sixth of the area
  float offset;                   ///< `scaled_normal` dot any point of the triangle
  float near_kernel;              ///< where 1 / distance^3 exceeds this, the rule is not accurate enough
};

/// What the closed-form integral needs of a triangle.
struct NearElement {
  std::array<Eigen::Vector3f, 3> corners;
  Eigen::Vector3f normal;
  float double_area;
  std::array<float, 3> edge_lengths;
  std::array<Eigen::Vector3f, 3> slopes;  ///< corner k's basis function falls along `slopes[k]`
  Eigen::Matrix3f edge_weights;           ///< [corner, edge]
};

/// One shell's triangles, prepared for integration.
struct Elements {
  Elements() = default;
  explicit Elements(const Mesh& mesh);

  std::vector<FarElement> far;
  std::vector<NearElement> near;
  std::vector<Eigen::Vector3f> midpoints;
  Neighbours neighbours;
};

}  // namespace candle
