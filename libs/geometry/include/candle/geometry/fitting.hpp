#pragma once

#include "candle/geometry/frames.hpp"

namespace candle {

struct Sphere {
  Point centre;
  double radius;
};

Sphere fit_sphere(const Points& points);

/// Least-squares maps from `from` onto the matching points of `to`. Only `fit_affine` can mirror.
Eigen::Affine3d fit_similarity(const Points& from, const Points& to);
Eigen::Affine3d fit_affine(const Points& from, const Points& to);

double rms_distance(const Points& a, const Points& b);

/// The RMS distance from the centroid. Unlike a fitted sphere, it is defined for a few points in one plane.
double spread(const Points& points);

/// From an infant's hemisphere to a scalp with its neck. The range is a factor of ten, so it tells m, cm and
/// mm apart.
constexpr bool is_head_sized(double spread_in_metres) {
  return spread_in_metres > 0.02 && spread_in_metres < 0.2;
}

struct Alignment {
  Eigen::Affine3d map;
  double misfit;  ///< RMS distance between nearest points
};

/// The affine map that lays one cloud over another of like shape, without known correspondences. The two may
/// differ by any shift and size, and by a turn of up to about 45 degrees.
Alignment align_clouds(const Points& from, const Points& to);

}  // namespace candle
