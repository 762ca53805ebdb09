#include "candle/inverse/whitening.hpp"

#include <Eigen/Eigenvalues>

namespace candle {
namespace {

/// In V, T and T/m.
double usual_noise(const std::string& type) {
  if (type == "mag") return 20e-15;
  return type == "grad" ? 5e-13 : 0.2e-6;
}

/// The eigenvectors, as rows, whose values exceed `floor` times the largest, each scaled by its value to the
/// power `exponent`.
Eigen::MatrixXd principal_rows(const Eigen::MatrixXd& symmetric, double floor, double exponent) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
  const Eigen::ArrayXd values = solver.eigenvalues();
  const Index rank = (values > floor * values.maxCoeff()).count();
  return values.tail(rank).pow(exponent).matrix().asDiagonal() *
         solver.eigenvectors().rightCols(rank).transpose();
}

}  // namespace

Eigen::MatrixXd noise_whitener(const Problem& problem) {
  Eigen::VectorXd scale(problem.gain.rows());
  for (Index channel = 0; channel < scale.size(); ++channel)
    scale[channel] = 1 / usual_noise(problem.types.empty() ? "eeg" : problem.types[channel]);
  const Eigen::MatrixXd gain = scale.asDiagonal() * problem.gain.cast<double>();
  // Single precision leaves about 1e-14 of the power in a direction that has been removed.
  const Eigen::MatrixXd basis = principal_rows(gain * gain.transpose(), 1e-12, 0) * scale.asDiagonal();
  if (!problem.noise_covariance) return basis;
  return principal_rows(basis * *problem.noise_covariance * basis.transpose(), 1e-10, -0.5) * basis;
}

}  // namespace candle
