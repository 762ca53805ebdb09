#include <algorithm>
#include <cmath>

#include "candle/core/sum_of_squares.hpp"
#include "estimators.hpp"

namespace candle {
namespace {

constexpr int most_rounds = 200;
constexpr float settled = 1e-4F;     // relative change of the variances
constexpr float negligible = 1e-7F;  // of the largest variance; such a region never comes back

/// The regions that are still in play, with their columns at unit length.
struct Candidates {
  void drop_negligible() {
    std::vector<int> kept;
    const float least = negligible * variances.maxCoeff();
    for (int index = 0; index < variances.size(); ++index)
      if (variances[index] > least) kept.push_back(index);
    variances = (variances.array() > least).select(variances, 0);
    // Repacking costs about as much as a round.
    if (10 * std::ssize(kept) > 9 * variances.size()) return;
    regions = regions(kept).eval();
    variances = variances(kept).eval();
    columns = columns(kept, Eigen::placeholders::all).eval();
    gain = columns.transpose();
  }

  [[nodiscard]] Matrix inverse_root_of_model(double noise) const {
    return inverse_root(covariance_of(gain, columns, variances), noise);
  }

  Eigen::VectorXi regions;
  Matrix columns;
  Matrix gain;
  Vector variances;
};

}  // namespace

Matrix champagne(const WhiteModel& model, const Matrix& data, const MethodSettings& settings) {
  // The data enter by a square root of their covariance, at unit mean power, so a round's cost does not grow
  // with the window.
  const PrincipalAxes principal(data);
  const double power = principal.energy.sum() / static_cast<double>(data.size());
  const Vector spread = (principal.energy / (power * static_cast<double>(data.cols()))).sqrt().cast<float>();
  const Matrix root = spread.asDiagonal() * principal.axes;
  // The floor stands for the error in the lead field.
  const double noise =
      settings.regularisation.value_or(model.knows_noise_level ? std::max(1 / power, 0.01) : 0.1);

  const Index count = model.regions();
  Candidates in_play{.regions = Eigen::VectorXi::LinSpaced(count, 0, count - 1),
                     .columns = with_unit_rows(model.columns),
                     .gain = {},
                     .variances = Vector::Constant(count, static_cast<float>(model.rank()) / count)};
  in_play.gain = in_play.columns.transpose();
  for (int round = 0; round < most_rounds; ++round) {
    const Matrix half = in_play.inverse_root_of_model(noise);
    const Matrix seen = times_transposed_triangle(in_play.columns, half);
    const Eigen::ArrayXf expected = sum_of_squares(seen).cast<float>();
    const Eigen::ArrayXf found = sum_of_squares(multiply(seen, times(half, root.transpose()))).cast<float>();
    const Vector next = (expected > 0).select(in_play.variances.array() * (found / expected).sqrt(), 0);
    const bool done = (next - in_play.variances).lpNorm<1>() < settled * next.sum();
    in_play.variances = next;
    if (done || next.maxCoeff() < 1e-12F) break;
    in_play.drop_negligible();
  }

  const Matrix half = in_play.inverse_root_of_model(noise);
  const Eigen::ArrayXf lengths = model.columns.rowwise().norm().eval()(in_play.regions);
  const Vector factors = (lengths > 0).select(model.unit * in_play.variances.array() / lengths, 0);
  Matrix activity = Matrix::Zero(count, data.cols());
  activity(in_play.regions, Eigen::placeholders::all) =
      factors.asDiagonal() * multiply(multiply(in_play.columns, times(half.transpose(), half)), data);
  return activity;
}

}  // namespace candle
