#pragma once

#include <vector>

#include "candle/geometry/frames.hpp"

namespace candle {

/// One value a voxel, the first index running fastest.
struct Volume {
  [[nodiscard]] size_t offset(int i, int j, int k) const {
    return (static_cast<size_t>(k) * size[1] + j) * size[0] + i;
  }

  /// Whether a position in voxels lies within the outermost voxels' centres.
  [[nodiscard]] bool holds(const Point& voxel) const {
    return (voxel.array() >= 0).all() && (voxel.array() <= (size - 1).cast<double>()).all();
  }

  /// Trilinear, at a position in voxels; 0 outside the volume.
  [[nodiscard]] float interpolate(const Point& voxel) const;

  /// The values of some thousand evenly spread voxels, ascending, from which to read quantiles.
  [[nodiscard]] std::vector<float> sorted_sample() const;

  Eigen::Array3i size = Eigen::Array3i::Zero();
  std::vector<float> values;
  Eigen::Affine3d to_world =
      Eigen::Affine3d::Identity();  ///< from voxel indices to the file's RAS, in metres
};

}  // namespace candle
