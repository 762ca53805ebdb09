#include "candle/inverse/explained.hpp"

#include "candle/core/sum_of_squares.hpp"
#include "estimators.hpp"

namespace candle {

double explained_share(const WhiteModel& model, const Matrix& data, const Matrix& currents) {
  Matrix residual = multiply(model.whitener, data);
  const double power = sum_of_squares(residual).sum();
  multiply_add(model.gain, currents, residual, -1 / model.unit);
  return power > 0 ? 1 - sum_of_squares(residual).sum() / power : 0;
}

double minimum_norm_share(const WhiteModel& model, const Matrix& data, std::optional<double> lambda2) {
  const Eigen::ArrayXd power = sum_of_squares(multiply(model.whitener, data));
  // G G' is diagonal, so the fit leaves a fixed part of each row.
  const Eigen::ArrayXd left = (1 + model.power / lambda2.value_or(default_lambda2)).inverse();
  return power.sum() > 0 ? 1 - (left.square() * power).sum() / power.sum() : 0;
}

}  // namespace candle
