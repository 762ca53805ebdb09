#include "candle/dataset/sensor_noise.hpp"

#include <Eigen/Cholesky>

namespace candle {
namespace {

/// The filter [from, to] that turns white noise into 1 / f^slope, by fractional integration (Kasdin 1995).
Matrix power_law_filter(Index inputs, Index outputs, double slope) {
  Vector response(inputs);
  response[0] = 1;
  for (Index k = 1; k < inputs; ++k)
    response[k] = response[k - 1] * static_cast<float>(1 + (slope / 2 - 1) / static_cast<double>(k));
  Matrix filter = Matrix::Zero(inputs, outputs);
  for (Index to = 0; to < outputs; ++to) {
    const Index known = inputs - outputs + to + 1;
    filter.col(to).head(known) = response.head(known).reverse();
  }
  return filter;
}

Matrix spatial_mixer(const Points& electrodes, double length) {
  constexpr double own_share = 0.01;  // also keeps the matrix definite where two electrodes coincide
  const auto points = as_columns(electrodes);
  Eigen::MatrixXd covariance = own_share * Eigen::MatrixXd::Identity(points.cols(), points.cols());
  for (Index i = 0; i < points.cols(); ++i)
    covariance.row(i).array() +=
        ((points.colwise() - points.col(i)).colwise().norm() / -length).array().exp();
  return Eigen::MatrixXd(covariance.llt().matrixL()).cast<float>();
}

}  // namespace

SensorNoise::SensorNoise(const Config& config)
    : mixture(config, "noise", noise_names),
      slope(config.interval("noise.slope", {.low = 0, .high = 2})),
      correlation_length(config.interval("noise.correlation_mm", {.low = 0.1, .high = 1000})) {
  correlation_length.low *= millimetre;
  correlation_length.high *= millimetre;
}

Matrix white_noise(Index channels, Index samples, Random& random) {
  // Random::normal, in vectors of floats.
  Eigen::ArrayXf radii(channels * samples);
  Eigen::ArrayXf angles(radii.size());
  for (Index i = 0; i < radii.size(); ++i) {
    radii[i] = static_cast<float>(1 - random.uniform());
    angles[i] = static_cast<float>(random.uniform(0, 2 * std::numbers::pi));
  }
  Matrix noise(channels, samples);
  Eigen::ArrayXf::Map(noise.data(), noise.size()) = (-2 * radii.log()).sqrt() * angles.cos();
  return noise;
}

Matrix power_law_noise(Index channels, Index samples, double slope, Random& random) {
  const Index inputs = samples + samples / 2;  // so that slow components have built up when the window opens
  return multiply(white_noise(channels, inputs, random), power_law_filter(inputs, samples, slope));
}

Matrix SensorNoise::coloured(const Points& electrodes, Index samples, Random& random) const {
  const double drawn_slope = random.uniform(slope.low, slope.high);
  const Matrix mixer =
      spatial_mixer(electrodes, random.log_uniform(correlation_length.low, correlation_length.high));
  return multiply(mixer, power_law_noise(mixer.rows(), samples, drawn_slope, random));
}

}  // namespace candle
