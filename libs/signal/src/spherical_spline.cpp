#include "candle/signal/spherical_spline.hpp"

#include <Eigen/LU>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "candle/core/times.hpp"

namespace candle {
namespace {

Eigen::ArrayXd spline_kernel(const Eigen::ArrayXd& cosines) {
  constexpr int terms = 50;
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(cosines.size());
  Eigen::ArrayXd previous = Eigen::ArrayXd::Ones(cosines.size());
  Eigen::ArrayXd legendre = cosines;
  for (int term = 1; term <= terms; ++term) {
    const double n = term;
    const double squared = n * (n + 1) * n * (n + 1);
    sum += (2 * n + 1) / (squared * squared) * legendre;
    previous = (2 * n + 1) / (n + 1) * cosines * legendre - n / (n + 1) * previous;
    legendre.swap(previous);
  }
  return sum / (4 * std::numbers::pi);
}

/// [rows, columns + 1]; the last column is for the spline's constant.
Eigen::MatrixXd design_matrix(const Points& rows, const Points& columns) {
  Eigen::MatrixXd values =
      as_columns(rows).colwise().normalized().transpose() * as_columns(columns).colwise().normalized();
  for (auto column : values.colwise()) column = spline_kernel(column);
  return values.rowwise().homogeneous();
}

}  // namespace

Matrix spherical_spline(const Points& from, const Points& to) {
  constexpr double smoothing = 1e-5;
  const Index count = std::ssize(from);
  Eigen::MatrixXd system = Eigen::MatrixXd::Ones(count + 1, count + 1);
  system.topRows(count) = design_matrix(from, from);
  system.diagonal().array() += smoothing;
  system(count, count) = 0;
  const Eigen::MatrixXd inverse = system.inverse();
  return times(design_matrix(to, from), inverse.leftCols(count)).cast<float>();
}

}  // namespace candle
