#pragma once

#include "candle/core/config.hpp"
#include "candle/core/matrix.hpp"

namespace candle {

/// What simulated and real signals alike go through: the `signal` settings.
struct Preprocessing {
  explicit Preprocessing(const Config& config = {});

  [[nodiscard]] Index window_samples() const { return std::lround(window * output_rate); }

  /// Band-passes [channels, samples] and brings it from `input_rate` to `output_rate`.
  [[nodiscard]] Matrix apply(Matrix signals, double input_rate) const;

  double rate;                ///< Hz, at which the filter works
  Range band;                 ///< Hz
  double window;              ///< s
  double output_rate = rate;  ///< Hz
};

/// Takes the mean over channels from [channels, anything]: samples or a lead field.
Matrix average_referenced(const ConstMatrixView& values);

}  // namespace candle
