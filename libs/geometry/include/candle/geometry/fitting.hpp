#pragma once

#include "candle/geometry/frames.hpp"

namespace candle {

struct Sphere {
  Point centre;
  double radius;
};

Sphere fit_sphere(const Points& points);

/// Least-squares maps from `from` onto the matching points of `to`. Only `fit_affine` can mirror.
Eigen::Affine3d fit_rigid(const Points& from, const Points& to);
Eigen::Affine3d fit_similarity(const Points& from, const Points& to);
Eigen::Affine3d fit_affine(const Points& from, const Points& to);

double rms_distance(const Points& a, const Points& b);

/// The affine map that lays one cloud over another of like shape, without known correspondences. The two may
/// differ by any shift and size, and by a turn of up to about 45 degrees.
Eigen::Affine3d align_clouds(const Points& from, const Points& to);

}  // namespace candle
