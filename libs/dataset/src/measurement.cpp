#include "measurement.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

#include "artefacts.hpp"
#include "candle/core/quantile.hpp"
#include "candle/head/problem_parts.hpp"
#include "candle/signal/filter.hpp"

namespace candle {
namespace {

/// Sums of squares of teslas leave the range of single precision.
double norm_of(const ConstMatrixView& values) { return values.cast<double>().norm(); }

void scale_to(Matrix& values, double norm) {
  if (const double present = norm_of(values); present > 0) values *= static_cast<float>(norm / present);
}

double amplitude_of(double decibels) { return std::pow(10, decibels / 20); }

/// Of each region, where a source counts as typical background.
Vector background_variance(const Window& window) {
  Vector variance = window.activity.rowwise().squaredNorm() / window.activity.cols();
  variance(window.sources).setConstant(median(variance));
  return variance;
}

/// What a baseline or an empty room would give. `causes` [channels, any] has the brain's part as its product
/// with its transpose.
Eigen::MatrixXd estimated_covariance(const Window& window, const Matrix& causes, const Matrix& noise,
                                     Random& random) {
  const Vector unit = gain_of_sensor_type(window.problem);
  const Matrix scaled = unit.cwiseInverse().asDiagonal() * causes;
  const auto noise_variance = static_cast<float>(
      std::pow(norm_of(unit.cwiseInverse().asDiagonal() * noise), 2) / static_cast<double>(noise.size()));
  const auto samples = static_cast<Index>(random.log_uniform(150, 600));
  Matrix quiet = std::sqrt(noise_variance) * white_noise(noise.rows(), samples, random);
  if (random.below(4) > 0) {
    // Signs are as good as normal values in a sum of so many, and cheaper.
    Matrix signs(scaled.cols(), samples);
    for (float& sign : signs.reshaped<Eigen::RowMajor>()) sign = (random.bits() & 1U) == 0 ? 1 : -1;
    multiply_add(scaled, signs, quiet);
  }
  reference_eeg(quiet, window.problem.types);
  const Eigen::MatrixXd product = multiply(quiet, quiet.transpose()).cast<double>() / samples;
  return unit.cast<double>().asDiagonal() * product * unit.cast<double>().asDiagonal();
}

/// What is left when someone keeps the few independent components that show the sources. The separation is
/// imperfect, so their time courses hold some of everything else.
void keep_components(Matrix& eeg, const Window& window, Random& random) {
  const Vector to_unit = gain_of_sensor_type(window.problem).cwiseInverse();
  const auto all = Eigen::placeholders::all;
  const Matrix wanted = multiply(window.gain(all, window.sources), window.activity(window.sources, all));
  const auto leak = static_cast<float>(random.log_uniform(0.1, 1));
  const Matrix shown = to_unit.asDiagonal() * (wanted + leak * (eeg - wanted));
  const Index count = std::min({shown.rows() - 1, shown.cols(), std::lround(random.log_uniform(1, 12))});
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(multiply(shown, shown.transpose()));
  const Eigen::HouseholderQR<Eigen::MatrixXf> kept(shown.transpose() *
                                                   solver.eigenvectors().rightCols(count));
  const Matrix courses = kept.householderQ() * Eigen::MatrixXf::Identity(eeg.cols(), count);
  eeg = multiply(multiply(eeg, courses), courses.transpose());
}

/// What is left when an artefact's component is taken out.
void remove_component(Matrix& eeg, const Problem& problem, Random& random) {
  Matrix direction = random.below(2) == 0 ? blink(problem, 1, random)
                                          : Matrix(muscle_burst(problem, 32, random).rowwise().norm());
  reference_eeg(direction, problem.types);
  scale_to(direction, 1);
  eeg -= direction * (direction.transpose() * eeg);
}

/// Keeps a stretch around the sources' strongest moment.
void shorten(Window& window, Matrix& eeg, Random& random) {
  const Index length = std::lround(random.log_uniform(0.6, static_cast<double>(eeg.cols())));
  Index peak = random.below(eeg.cols());
  if (!window.sources.empty())
    window.activity(window.sources, Eigen::placeholders::all).colwise().squaredNorm().maxCoeff(&peak);
  const Index first = std::clamp<Index>(peak - random.below(length), 0, eeg.cols() - length);
  window.activity = window.activity.middleCols(first, length).eval();
  eeg = eeg.middleCols(first, length).eval();
}

/// A band of half an octave or more in which the sources, if there are any, keep much of their power.
void narrow_band(Window& window, Matrix& eeg, Random& random) {
  const Matrix sources = window.activity(window.sources, Eigen::placeholders::all);
  for (int attempt = 0; attempt < 4; ++attempt) {
    const double low = random.log_uniform(1, 16);
    const BandPass filter(low, std::min(low * random.log_uniform(1.5, 20), 0.4 * window.problem.rate),
                          window.problem.rate);
    Matrix passed = sources;
    if (passed.size() > 0) filter.apply(passed);
    if (passed.norm() < 0.4 * sources.norm()) continue;
    filter.apply(window.activity);
    filter.apply(eeg);
    return;
  }
}

}  // namespace

void form_eeg(Window& window) {
  window.eeg = multiply(window.gain, window.activity);
  Matrix noise = window.sensor_noise;
  scale_to(noise, norm_of(window.eeg) / amplitude_of(window.snr_db));
  window.eeg += noise;
}

void measure(Window& window, const DrawnConditions& conditions, Random& random) {
  const Problem& problem = window.problem;
  const Index samples = window.activity.cols();
  if (conditions.noise_free) window.snr_db = random.uniform(20, 70);
  if (!(conditions.correlated_background || conditions.blink || conditions.muscle || conditions.covariance ||
        conditions.cleaned || conditions.narrow_band || conditions.shorter))
    return;

  Matrix causes = window.gain * background_variance(window).cwiseSqrt().asDiagonal();
  if (conditions.correlated_background) {
    CorrelatedBackground background(problem, samples, random);
    background.fields *= static_cast<float>(amplitude_of(random.uniform(-6, 8)) * norm_of(causes) /
                                            norm_of(multiply(window.gain, background.fields)));
    multiply_add(background.fields, background.courses, window.activity);
    causes.conservativeResize(Eigen::NoChange, causes.cols() + background.fields.cols());
    causes.rightCols(background.fields.cols()) = multiply(window.gain, background.fields);
  }
  Matrix eeg = multiply(window.gain, window.activity);
  const double level = norm_of(eeg);
  scale_to(window.sensor_noise, level / amplitude_of(window.snr_db));
  eeg += window.sensor_noise;
  if (conditions.covariance)
    window.problem.noise_covariance = estimated_covariance(window, causes, window.sensor_noise, random);

  const auto add_artefact = [&](Matrix artefact, double low_db, double high_db) {
    artefact.colwise() -= artefact.rowwise().mean().eval();
    reference_eeg(artefact, problem.types);
    scale_to(artefact, level * amplitude_of(random.uniform(low_db, high_db)));
    eeg += artefact;
  };
  if (conditions.blink) add_artefact(blink(problem, samples, random), -10, 12);
  if (conditions.muscle) add_artefact(muscle_burst(problem, samples, random), -15, 3);
  if (conditions.narrow_band) narrow_band(window, eeg, random);
  if (conditions.cleaned && !window.sources.empty() && random.below(3) > 0)
    keep_components(eeg, window, random);
  else if (conditions.cleaned)
    remove_component(eeg, problem, random);
  if (conditions.shorter) shorten(window, eeg, random);

  const Matrix signal = multiply(window.gain, window.activity);
  window.sensor_noise = eeg - signal;
  window.snr_db = std::min(200.0, 20 * std::log10(norm_of(signal) / norm_of(window.sensor_noise)));
}

}  // namespace candle
