#include "white_model.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "candle/core/sum_of_squares.hpp"
#include "candle/core/times.hpp"
#include "whitening.hpp"

namespace candle {
namespace {

/// As in MNE-Python, one type of sensor decides: gradiometers, else magnetometers, else electrodes.
Eigen::ArrayXd sensitivity(const Problem& problem) {
  const auto has = [&](const char* type) { return std::ranges::contains(problem.types, type); };
  const std::string chosen = has("grad") ? "grad" : has("mag") ? "mag" : "eeg";
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(problem.gain.cols());
  for (Index channel = 0; channel < problem.gain.rows(); ++channel)
    if (problem.types.empty() || problem.types[channel] == chosen)
      sum += problem.gain.row(channel).transpose().cast<double>().array().square();
  return sum;
}

/// Weights stop growing at the first region that is over 100 times weaker in power than the strongest.
Vector depth_weights(const Eigen::ArrayXd& sensitivity) {
  constexpr double exponent = 0.8;
  const double limit = sensitivity.maxCoeff() / 100;
  const double floor = std::max((sensitivity < limit).select(sensitivity, 0).maxCoeff(),
                                (sensitivity > 0).select(sensitivity, 100 * limit).minCoeff());
  return (floor / sensitivity.max(floor)).pow(exponent).cast<float>();
}

}  // namespace

WhiteModel::WhiteModel(const Problem& problem)
    : depth_prior(depth_weights(sensitivity(problem))),
      neighbours(problem.neighbours),
      knows_noise_level(problem.noise_covariance.has_value()) {
  const RowMatrix<double> exact = problem.gain.cast<double>();
  const Eigen::MatrixXd gram = times(exact, exact.transpose());
  const Eigen::MatrixXd white = noise_whitener(problem, gram);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(times(times(white, gram), white.transpose()));
  const RowMatrix<double> turned = times(solver.eigenvectors().transpose(), white);
  const double scale = 1 / std::sqrt(solver.eigenvalues().mean());
  whitener = turned.cast<float>();
  gain = (scale * times(turned, exact)).cast<float>();
  columns = gain.transpose();
  power = sum_of_squares(gain);
  unit = static_cast<float>(scale);
  neighbours.resize(regions());
}

}  // namespace candle
