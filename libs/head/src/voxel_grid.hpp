#pragma once

#include <functional>

#include "candle/core/matrix.hpp"
#include "candle/geometry/volume.hpp"

namespace candle {

/// One value for each voxel of a grid, in a Volume's order.
using Field = Eigen::ArrayXf;
using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

/// Cubic voxels along the axes of the frame, and morphology on them.
class VoxelGrid {
 public:
  VoxelGrid(const Eigen::AlignedBox3d& box, double spacing);

  [[nodiscard]] Index count() const { return size_.prod(); }
  [[nodiscard]] double spacing() const { return spacing_; }

  /// The voxel nearest to `place`.
  [[nodiscard]] Index voxel_at(const Point& place) const;

  [[nodiscard]] Field sample(const std::function<float(const Point&)>& value_at) const;
  [[nodiscard]] Volume as_volume(const Field& field) const;

  /// The Euclidean distance, in metres, from each voxel to the nearest one of `mask`.
  [[nodiscard]] Field distance_to(const Mask& mask) const;

  /// `mask` spread through `allowed` by `steps` voxels.
  [[nodiscard]] Mask grown(Mask mask, const Mask& allowed, int steps) const;

  /// The part of `allowed` that a flood from `ours` reaches before one from `theirs`, when both run through
  /// the highest `level` first. They meet at the lowest passes between them.
  [[nodiscard]] Mask flooded(const Mask& ours, const Mask& theirs, const Mask& allowed,
                             const Field& level) const;

 private:
  template <class Visit>
  void for_each_neighbour(Index voxel, const Visit& visit) const;

  Point origin_;
  double spacing_;
  Eigen::Array<Index, 3, 1> size_;
  Eigen::Array<Index, 3, 1> stride_;
};

}  // namespace candle
