#pragma once

#include <memory>
#include <vector>

#include "candle/dataset/sensor_noise.hpp"
#include "candle/dynamics/scenarios.hpp"
#include "candle/head/problem.hpp"

namespace candle {

/// One second or so of simulated EEG, with its cause.
struct Window {
  [[nodiscard]] Index samples() const { return resampler ? resampler->cols() : activity.cols(); }

  int head = 0;
  int simulation = 0;
  Problem problem;      ///< what a method is told
  Matrix gain;          ///< [channels, regions], average-referenced: the true one
  Matrix activity;      ///< [regions, samples]; zero mean over time, unless the window was shortened
  Matrix eeg;           ///< [channels, samples]: `gain` times `activity`, plus `sensor_noise` at `snr_db`
  Matrix sensor_noise;  ///< [channels, samples], at any scale; artefacts are part of it
  /// If set, `activity` is still at the stored rate, and times this gives the window's.
  std::shared_ptr<const Matrix> resampler;
  std::vector<int> sources;
  Scenario scenario = Scenario::network;
  NoiseKind noise = NoiseKind::white;
  double snr_db = 0;
};

}  // namespace candle
