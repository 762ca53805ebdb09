#include "white_model.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>

#include "candle/inverse/whitening.hpp"

namespace candle {
namespace {

/// As in MNE-Python, one type of sensor decides: gradiometers, else magnetometers, else electrodes.
Eigen::ArrayXd sensitivity(const Problem& problem) {
  const auto has = [&](const char* type) { return std::ranges::count(problem.types, type) > 0; };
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
  const Eigen::MatrixXd white = noise_whitener(problem);
  const Eigen::MatrixXd exact = problem.gain.cast<double>();
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(exact.rows(), exact.rows());
  gram.selfadjointView<Eigen::Lower>().rankUpdate(exact);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(white * gram.selfadjointView<Eigen::Lower>() *
                                                              white.transpose());
  const Eigen::MatrixXd turned = solver.eigenvectors().transpose() * white;
  const double scale = 1 / std::sqrt(solver.eigenvalues().mean());
  whitener = turned.cast<float>();
  gain = (scale * turned * exact).cast<float>();
  columns = gain.transpose();
  power = gain.cast<double>().rowwise().squaredNorm();
  unit = static_cast<float>(scale);
  neighbours.resize(regions());
}

Eigen::MatrixXd WhiteModel::covariance_of(const Vector& variances) const {
  return multiply(gain * variances.asDiagonal(), columns).cast<double>();
}

Matrix inverse_root(Eigen::MatrixXd covariance, double loading) {
  covariance.diagonal().array() += loading;
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(covariance);
  if (factor.info() != Eigen::Success)
    throw InputError("the regularisation is too small for single precision; raise it");
  return factor.matrixL().solve(Eigen::MatrixXd::Identity(factor.rows(), factor.rows())).cast<float>();
}

PrincipalAxes::PrincipalAxes(const Matrix& data) {
  const Eigen::MatrixXd exact = data.cast<double>();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(exact * exact.transpose());
  const Eigen::ArrayXd values = solver.eigenvalues().reverse();
  const Index count = (values > 1e-10 * values[0]).count();
  energy = values.head(count);
  axes = solver.eigenvectors().rowwise().reverse().leftCols(count).transpose().cast<float>();
}

}  // namespace candle
