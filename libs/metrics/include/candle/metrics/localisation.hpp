#pragma once

#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/geometry/frames.hpp"

// Lengths are in metres. A method that finds nothing is as far off as can be: the diagonal of the box around
// all regions.
namespace candle {

/// Between the means of two sets' positions.
double centroid_distance(const std::vector<int>& a, const std::vector<int>& b, const Points& positions);

/// From the strongest region to the nearest of `targets`.
double peak_distance(const Vector& strength, const Points& positions, const Points& targets);

/// sqrt(sum d^2 R^2 / sum R^2), with R each region's strength and d its distance from `site`.
double spatial_dispersion(const Vector& strength, const Points& positions, const Point& site);

/// |Y - c E| / |Y| at the best gain c of at least 0, since methods differ in their units: 0 for the right
/// waveforms, 1 for unrelated or inverted ones.
double waveform_error(const Matrix& truth, const Matrix& estimate);

/// How far points lie below the convex hull of a cortex, whose underside does not count.
class DepthGauge {
 public:
  explicit DepthGauge(const Points& cortex);

  [[nodiscard]] double operator()(const Point& point) const;

 private:
  Eigen::MatrixX3d directions_;
  Eigen::VectorXd reach_;  ///< of the cortex along each
};

}  // namespace candle
