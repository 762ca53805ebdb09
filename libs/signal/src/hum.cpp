#include "candle/signal/hum.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <numbers>
#include <vector>

#include "candle/core/sum_of_squares.hpp"
#include "candle/core/times.hpp"

namespace candle {
namespace {

/// [2, samples]: a cosine and a sine.
Matrix sinusoids(double cycles_per_sample, Index samples) {
  Matrix waves(2, samples);
  for (Index t = 0; t < samples; ++t) {
    const double angle = 2 * std::numbers::pi * cycles_per_sample * static_cast<double>(t);
    waves.col(t) << static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle));
  }
  return waves;
}

/// Hann's window. Two of them sum to 1 where they overlap by half.
Vector taper(Index samples) {
  return (1 - sinusoids(1 / static_cast<double>(samples), samples).row(0).array()) / 2;
}

/// [rows, 2]: the amplitudes of `waves`, by least squares under `weights`.
Matrix amplitudes(const ConstMatrixView& signals, const ConstMatrixView& waves, const Vector& weights) {
  const Matrix weighted = waves * weights.asDiagonal();
  const Eigen::Matrix2f overlap = weighted.lazyProduct(waves.transpose());
  return times(signals, weighted.transpose()).lazyProduct(overlap.inverse());
}

}  // namespace

void remove_hum(MatrixView signals, double hertz, double rate, Index first) {
  const Index hop = std::lround(rate / 4);
  const Index samples = signals.cols();
  const Index length = std::min(2 * hop, samples);
  if (static_cast<double>(length) < 4 * rate / hertz) return;
  const Matrix waves = sinusoids(hertz / rate, samples);
  const Vector weights = taper(length);
  std::vector<std::pair<Index, Matrix>> fits;
  for (Index start = -hop - first % hop; start < samples; start += hop) {
    const Index from = std::clamp<Index>(start, 0, samples - length);
    fits.emplace_back(start,
                      amplitudes(signals.middleCols(from, length), waves.middleCols(from, length), weights));
  }
  const Vector fade = taper(2 * hop);
  for (const auto& [start, fit] : fits) {
    const Index from = std::max<Index>(start, 0);
    const Index count = std::min(start + 2 * hop, samples) - from;
    multiply_add(fit, waves.middleCols(from, count) * fade.segment(from - start, count).asDiagonal(),
                 signals.middleCols(from, count), -1);
  }
}

bool has_hum(const ConstMatrixView& signals, double hertz, double rate) {
  // Steps are free of offsets and drift, and flatten the spectrum.
  const Index samples = signals.cols() - 1;
  const double spacing = std::max(2.0, 2 * rate / static_cast<double>(std::max<Index>(samples, 1)));
  if (hertz < 4 * spacing || 2 * hertz + spacing > rate) return false;
  const Matrix steps = signals.rightCols(samples) - signals.leftCols(samples);
  const Vector weights = taper(samples);
  const auto power_at = [&](double frequency) -> Eigen::ArrayXd {
    return sum_of_squares(amplitudes(steps, sinusoids(frequency / rate, samples), weights)) / 2;
  };
  Eigen::ArrayXd beside = Eigen::ArrayXd::Zero(steps.rows());
  int places = 0;
  for (const int distance : {-3, -2, -1, 1, 2, 3})
    if (const double frequency = hertz + distance * spacing; 2 * frequency + spacing < rate) {
      beside += power_at(frequency);
      ++places;
    }
  const Eigen::ArrayXd line = power_at(hertz);
  return (places * line > 30 * beside &&
          100 * static_cast<double>(samples) * line > sum_of_squares(steps).array())
      .any();
}

}  // namespace candle
