#include "candle/metrics/localisation.hpp"

#include <algorithm>
#include <cmath>

#include "candle/geometry/icosphere.hpp"

namespace candle {
namespace {

double farthest(const Points& positions) { return bounding_box(positions).diagonal().norm(); }

}  // namespace

double centroid_distance(const std::vector<int>& a, const std::vector<int>& b, const Points& positions) {
  if (a.empty() || b.empty()) return farthest(positions);
  const auto centre = [&](const std::vector<int>& regions) -> Point {
    return as_columns(positions)(Eigen::placeholders::all, regions).rowwise().mean();
  };
  return (centre(a) - centre(b)).norm();
}

double peak_distance(const Vector& strength, const Points& positions, const Points& targets) {
  Index peak = 0;
  if (strength.cwiseAbs().maxCoeff(&peak) == 0) return farthest(positions);
  return (as_columns(targets).colwise() - positions[peak]).colwise().norm().minCoeff();
}

double spatial_dispersion(const Vector& strength, const Points& positions, const Point& site) {
  const Eigen::VectorXd power = strength.cast<double>().cwiseAbs2();
  if (power.sum() == 0) return farthest(positions);
  return std::sqrt((as_columns(positions).colwise() - site).colwise().squaredNorm().dot(power) / power.sum());
}

double waveform_error(const Matrix& truth, const Matrix& estimate) {
  const double shared = truth.cast<double>().cwiseProduct(estimate.cast<double>()).sum();
  if (shared <= 0) return 1;
  const double cosine = shared / (truth.cast<double>().norm() * estimate.cast<double>().norm());
  return std::sqrt(std::max(0.0, 1 - cosine * cosine));
}

DepthGauge::DepthGauge(const Points& cortex) {
  constexpr double steepest = -0.25;  // 15 degrees below the horizon
  Points directions = icosphere(3).vertices;
  std::erase_if(directions, [](const Point& direction) { return direction.z() < steepest; });
  directions_ = as_columns(directions).transpose();
  reach_ = directions_ * cortex.front();
  for (const Point& point : cortex) reach_ = reach_.cwiseMax(directions_.lazyProduct(point));
}

double DepthGauge::operator()(const Point& point) const {
  return std::max(0.0, (reach_ - directions_ * point).minCoeff());
}

}  // namespace candle
