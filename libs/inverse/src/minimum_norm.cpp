#include <cmath>

#include "candle/core/sum_of_squares.hpp"
#include "estimators.hpp"

namespace candle {
namespace {

/// (G G' + lambda^2 I)^-1, which is diagonal.
Vector inverse_covariance(const WhiteModel& model, double lambda2) {
  return (model.power + lambda2).inverse().cast<float>();
}

}  // namespace

Matrix minimum_norm_kernel(const WhiteModel& model, const Matrix& prior_columns, double lambda2) {
  const RowMatrix<double> covariance = multiply(model.gain, prior_columns).cast<double>();
  const Matrix half = inverse_root(covariance, lambda2 * covariance.diagonal().mean());
  return multiply(prior_columns, model.unit * times(half.transpose(), half));
}

Matrix mne_kernel(const WhiteModel& model, double lambda2) {
  return model.columns * (model.unit * inverse_covariance(model, lambda2)).asDiagonal();
}

Matrix weighted_mne_kernel(const WhiteModel& model, double lambda2) {
  return minimum_norm_kernel(model, model.depth_prior.asDiagonal() * model.columns, lambda2);
}

Matrix dspm_kernel(const WhiteModel& model, double lambda2) {
  return with_unit_rows(mne_kernel(model, lambda2));
}

Matrix sloreta_kernel(const WhiteModel& model, double lambda2) {
  const Vector half = inverse_covariance(model, lambda2).cwiseSqrt();
  return with_unit_rows(model.columns * half.asDiagonal()) *
         (static_cast<float>(std::sqrt(lambda2)) * half).asDiagonal();
}

Matrix eloreta_kernel(const WhiteModel& model, double lambda2) {
  constexpr int most_rounds = 20;
  constexpr float settled = 1e-6F;
  const Vector column_power = model.columns.rowwise().squaredNorm();
  Vector variances = Vector::Ones(model.regions());
  for (int round = 0; round < most_rounds; ++round) {
    const Matrix half = inverse_root(covariance_of(model.gain, model.columns, variances), lambda2);
    const Eigen::ArrayXf reach = sum_of_squares(times_transposed_triangle(model.columns, half)).cast<float>();
    Vector next = (reach > 0).select(reach.sqrt().inverse(), 0);
    next *= static_cast<float>(model.rank()) / next.dot(column_power);
    const bool done = (next - variances).norm() < settled * variances.norm();
    variances = next;
    if (done) break;
  }
  return minimum_norm_kernel(model, variances.asDiagonal() * model.columns, lambda2);
}

}  // namespace candle
