#include <cmath>

#include "candle/head/anatomy.hpp"

namespace candle {

Volume paint_regions(const Head& head, const Vector& values, const Eigen::Affine3d& surface_to_world) {
  constexpr double spacing = 2 * millimetre;
  constexpr float reach = 1.5;  // voxels
  const Points world = transformed(head.cortex.mesh.vertices, surface_to_world);
  const Eigen::AlignedBox3d box = bounding_box(world);
  const Point corner = spacing * ((box.min() / spacing).array().floor() - 3);
  Volume volume;
  volume.size = ((box.max() - corner) / spacing).array().cast<int>() + 4;
  volume.to_world = Eigen::Translation3d(corner) * Eigen::Scaling(spacing);
  volume.values.resize(volume.size.prod());
  std::vector<float> nearest(volume.values.size(), reach * reach);
  for (size_t vertex = 0; vertex < world.size(); ++vertex) {
    const int region = head.atlas.vertex_region[vertex];
    if (region == no_region) continue;
    const Eigen::Array3f at = ((world[vertex] - corner) / spacing).cast<float>();
    const Eigen::Array3i low = (at - 0.5F).cast<int>();
    // A row of four is one vector, and has no branch. Its last voxel is out of reach.
    const Eigen::Array4f along = (Eigen::Array4f(0, 1, 2, 3) + (static_cast<float>(low[0]) - at[0])).square();
    const float value = values[region];
    for (int k = low[2]; k < low[2] + 3; ++k)
      for (int j = low[1]; j < low[1] + 3; ++j) {
        const Eigen::Array4f distance =
            along +
            (Eigen::Array2f(static_cast<float>(j), static_cast<float>(k)) - at.tail<2>()).square().sum();
        auto least = Eigen::Array4f::Map(&nearest[volume.offset(low[0], j, k)]);
        auto painted = Eigen::Array4f::Map(&volume.values[volume.offset(low[0], j, k)]);
        painted = (distance < least).select(value, painted);
        least = least.min(distance);
      }
  }
  return volume;
}

}  // namespace candle
