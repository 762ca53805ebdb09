#pragma once

#include "candle/geometry/frames.hpp"

namespace candle {

/// FreeSurfer's fit of MNI305, which is the template's frame, to MNI152.
inline Eigen::Affine3d mni305_to_mni152() {
  Eigen::Affine3d map(
      Eigen::Matrix3d{{0.9975, -0.0073, 0.0176}, {0.0146, 1.0009, -0.0024}, {-0.0130, -0.0093, 0.9971}});
  map.translation() = Point(-0.0429, 1.5496, 1.1840) * millimetre;
  return map;
}

}  // namespace candle
