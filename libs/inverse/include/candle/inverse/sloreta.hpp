#pragma once

#include "candle/inverse/solver.hpp"

namespace candle {

/// Standardised low-resolution tomography (Pascual-Marqui 2002), scaled as in MNE-Python, for white sensor
/// noise.
class Sloreta final : public Solver {
 public:
  static constexpr double regularisation = 1.0 / 9;  ///< one over the power SNR
  static constexpr double noise_volts = 0.2e-6;  ///< MNE-Python's figure for EEG without a noise covariance

  /// `gain` is [channels, regions], average-referenced.
  explicit Sloreta(const Matrix& gain);

  [[nodiscard]] Estimate apply(const Matrix& eeg) const override {
    return pool_over_time(multiply(kernel_, eeg));
  }
  [[nodiscard]] std::string name() const override { return "sLORETA"; }
  [[nodiscard]] std::string units() const override { return "standard deviations"; }

 private:
  Matrix kernel_;
};

}  // namespace candle
