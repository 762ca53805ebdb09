#include "candle/signal/spherical_spline.hpp"

#include <Eigen/LU>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace candle {
namespace {

double spline_kernel(double cosine) {
  constexpr int terms = 50;
  static const auto divisors = [] {
    std::array<double, terms + 1> powers{};
    for (int n = 1; n <= terms; ++n) powers[n] = std::pow(n * (n + 1), 4);
    return powers;
  }();
  double sum = 0;
  double previous = 1;
  double legendre = cosine;
  for (int n = 1; n <= terms; ++n) {
    sum += (2 * n + 1) * legendre / divisors[n];
    previous = std::exchange(legendre, ((2 * n + 1) * cosine * legendre - n * previous) / (n + 1));
  }
  return sum / (4 * std::numbers::pi);
}

/// [rows, columns + 1]; the last column is for the spline's constant.
Eigen::MatrixXd design_matrix(const Points& rows, const Points& columns) {
  const Eigen::MatrixXd cosines =
      as_columns(rows).colwise().normalized().transpose() * as_columns(columns).colwise().normalized();
  return cosines.unaryExpr(&spline_kernel).rowwise().homogeneous();
}

}  // namespace

Matrix spherical_spline(const Points& from, const Points& to) {
  constexpr double smoothing = 1e-5;
  const Index count = std::ssize(from);
  Eigen::MatrixXd system = Eigen::MatrixXd::Ones(count + 1, count + 1);
  system.topRows(count) = design_matrix(from, from);
  system.diagonal().array() += smoothing;
  system(count, count) = 0;
  return (design_matrix(to, from) * system.inverse().leftCols(count)).cast<float>();
}

}  // namespace candle
