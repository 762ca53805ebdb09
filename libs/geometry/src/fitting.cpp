#include "candle/geometry/fitting.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/SVD>
#include <cmath>

#include "candle/core/threads.hpp"
#include "candle/geometry/point_search.hpp"

namespace candle {
namespace {

/// The least-squares coefficients of `targets` (one column a point) in x, y, z and 1.
Eigen::MatrixXd regress(const Points& points, const Eigen::MatrixXd& targets) {
  const Eigen::MatrixXd design = as_columns(points).colwise().homogeneous();
  return (design * design.transpose()).ldlt().solve(design * targets.transpose()).transpose();
}

/// An even sample that does not fall in step with the order of the points.
Points thinned(const Points& points, size_t count) {
  if (points.size() <= count) return points;
  Points sample;
  for (size_t i = 0; i < count; ++i) sample.push_back(points[i * points.size() / count]);
  return sample;
}

}  // namespace

Sphere fit_sphere(const Points& points) {
  const Eigen::Vector4d fit = regress(points, as_columns(points).colwise().squaredNorm()).transpose();
  const Point centre = fit.head<3>() / 2;
  return {.centre = centre, .radius = std::sqrt(fit[3] + centre.squaredNorm())};
}

Eigen::Affine3d fit_similarity(const Points& from, const Points& to) {
  return Eigen::Affine3d(Eigen::umeyama(as_columns(from), as_columns(to), true));
}

Eigen::Affine3d fit_affine(const Points& from, const Points& to) {
  Eigen::Affine3d affine = Eigen::Affine3d::Identity();
  affine.affine() = regress(from, as_columns(to));
  return affine;
}

double rms_distance(const Points& a, const Points& b) {
  return std::sqrt((as_columns(a) - as_columns(b)).colwise().squaredNorm().mean());
}

double spread(const Points& points) {
  return std::sqrt((as_columns(points).colwise() - centroid(points)).colwise().squaredNorm().mean());
}

Alignment align_clouds(const Points& from, const Points& to) {
  constexpr size_t probes = 600;
  constexpr size_t targets = 6000;
  constexpr int rigid_rounds = 25;
  constexpr int affine_rounds = 15;
  const Points from_targets = thinned(from, targets);
  const Points to_targets = thinned(to, targets);
  const Points from_probes = thinned(from, probes);
  const Points to_probes = thinned(to, probes);
  const PointSearch from_search(from_targets);
  const PointSearch to_search(to_targets);

  Eigen::Affine3d map = Eigen::Translation3d(centroid(to)) *
                        Eigen::Scaling(spread(to_targets) / spread(from_targets)) *
                        Eigen::Translation3d(-centroid(from));
  double misfit = 0;
  for (int round = 0; round < rigid_rounds + affine_rounds; ++round) {
    // Pairs are sought in both directions, or the moving cloud would shrink into the other.
    Points sources(from_probes.size() + to_probes.size());
    Points matches(sources.size());
    const Eigen::Affine3d back = map.inverse();
    parallel_for(2, [&](std::ptrdiff_t direction) {
      for (size_t i = direction == 0 ? 0 : from_probes.size();
           const Point& probe : direction == 0 ? from_probes : to_probes) {
        sources[i] = direction == 0 ? probe : from_targets[from_search.nearest(back * probe)];
        matches[i++] = direction == 0 ? to_targets[to_search.nearest(map * probe)] : probe;
      }
    });
    map = round < rigid_rounds ? fit_similarity(sources, matches) : fit_affine(sources, matches);
    misfit = rms_distance(transformed(sources, map), matches);
  }
  return {.map = map, .misfit = misfit};
}

}  // namespace candle
