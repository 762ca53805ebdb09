#include "whitening.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "candle/core/times.hpp"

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

Eigen::MatrixXd noise_whitener(const Problem& problem, const Eigen::MatrixXd& gram) {
  Eigen::VectorXd scale(problem.gain.rows());
  for (Index channel = 0; channel < scale.size(); ++channel)
    scale[channel] = 1 / usual_noise(problem.types.empty() ? "eeg" : problem.types[channel]);
  const Eigen::MatrixXd scaled_gram = scale.asDiagonal() * gram * scale.asDiagonal();
  // Single precision leaves about 1e-14 of the power in a direction that has been removed.
  Eigen::MatrixXd basis = principal_rows(scaled_gram, 1e-12, 0) * scale.asDiagonal();
  if (basis.rows() == 0) throw InputError("the lead field is zero at every channel that is used");
  if (!problem.noise_covariance) return basis;
  // As in MNE-Python, noise at the coils is taken to be independent of that at the electrodes.
  Eigen::MatrixXd covariance = *problem.noise_covariance;
  const Index electrodes = std::ranges::count(problem.types, "eeg");
  const Index coils = std::ssize(problem.types) - electrodes;
  covariance.topRightCorner(coils, electrodes).setZero();
  covariance.bottomLeftCorner(electrodes, coils).setZero();
  if (!covariance.allFinite() || covariance.trace() <= 0)
    throw InputError("the noise covariance is zero or not finite");
  return times(principal_rows(times(times(basis, covariance), basis.transpose()), 1e-10, -0.5), basis);
}

}  // namespace candle
