#include <Eigen/QR>
#include <algorithm>

#include "candle/core/sum_of_squares.hpp"
#include "estimators.hpp"

namespace candle {

Matrix lcmv(const WhiteModel& model, const Matrix& data, const MethodSettings& settings) {
  const RowMatrix<double> exact = data.cast<double>() / std::sqrt(sum_of_squares(data).sum());
  // MNE-Python's mean eigenvalue counts the directions that a reference has removed.
  const double mean_eigenvalue = 1 / static_cast<double>(model.whitener.cols());
  const Matrix half =
      inverse_root(times(exact, exact.transpose()), settings.regularisation.value_or(0.05) * mean_eigenvalue);
  return multiply(with_unit_rows(multiply(times_transposed_triangle(model.columns, half), half)), data);
}

Matrix rap_music(const WhiteModel& model, const Matrix& data, const MethodSettings& settings) {
  constexpr float explained = 1e-8F;  // the share of a column's power that is left of one already chosen
  const PrincipalAxes principal(data);
  const Index count =
      std::clamp<Index>(std::lround(settings.regularisation.value_or(5)), 1, principal.axes.rows());
  const Matrix signal_space = principal.axes.topRows(count).transpose();

  // What the chosen columns leave of each column.
  Matrix left = with_unit_rows(model.columns);
  std::vector<int> chosen;
  while (std::ssize(chosen) < count) {
    const Eigen::ArrayXf power = left.rowwise().squaredNorm();
    const Eigen::ArrayXf in_signal_space = multiply(left, signal_space).rowwise().squaredNorm();
    int best = 0;
    if ((power > explained).select(in_signal_space / power, -1).maxCoeff(&best) < 0) break;
    chosen.push_back(best);
    const Vector direction = left.row(best).normalized();
    const Vector along = left * direction;
    left.noalias() -= along * direction.transpose();
  }

  const Eigen::MatrixXd fields = model.gain(Eigen::placeholders::all, chosen).cast<double>();
  const Eigen::MatrixXd amplitudes = fields.householderQr().solve(Eigen::MatrixXd(data.cast<double>()));
  Matrix activity = Matrix::Zero(model.regions(), data.cols());
  activity(chosen, Eigen::placeholders::all) = model.unit * amplitudes.cast<float>();
  return activity;
}

}  // namespace candle
