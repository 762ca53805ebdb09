#pragma once

#include "candle/core/error.hpp"
#include "candle/geometry/mesh.hpp"
#include "candle/geometry/volume.hpp"

namespace candle {

/// Levels of a NormalisedT1. Bone and fluid lie near 0.15, grey matter near 0.65 and fat near 2.
inline constexpr float darkest_skin = 0.25F;
inline constexpr float darkest_brain = 0.45F;
inline constexpr float brightest_brain = 1.4F;

/// A T1 on the scale on which air is 0 and the nearest white matter is 1, which takes out both the scanner's
/// units and most of its bias field. It refers to the volume that it is made from.
class NormalisedT1 {
 public:
  /// An image that is blank where the cortex lies is an InputError.
  NormalisedT1(const Volume& t1, const Mesh& cortex, const Path& source);

  /// Averaged over about a millimetre; 0 outside the field of view.
  [[nodiscard]] float at(const Point& place) const;

  [[nodiscard]] bool covers(const Point& place) const;

 private:
  [[nodiscard]] float above_air(const Point& place) const;

  const Volume* t1_;
  Eigen::Affine3d to_voxels_;
  Eigen::Matrix<double, 3, 4> taps_;  ///< in voxels
  float air_ = 0;
  Volume white_level_;
  Eigen::Affine3d to_white_level_;
};

}  // namespace candle
