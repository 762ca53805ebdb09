#pragma once

#include <optional>

#include "candle/head/head.hpp"

namespace candle {

/// X = L Y + noise, as a method is told it.
struct Problem {
  /// [channels, regions], with the same reference and projections as the data. Its rank is the data's.
  Matrix gain;
  Points position = {};        ///< of the regions
  Vector area = {};            ///< of the regions, in m^2
  Neighbours neighbours = {};  ///< of the regions
  Names regions = {};
  Names channels = {};
  Points sensors = {};
  Names types = {};  ///< "eeg", "mag" or "grad" for each channel; empty if all are EEG
  /// [channels, channels], of the data as the method gets them: referenced, projected and averaged.
  std::optional<Eigen::MatrixXd> noise_covariance = {};
  double rate = 0;           ///< of the data, in Hz
  bool is_template = false;  ///< whether the gain is of another anatomy than the one recorded
};

/// With the head's EEG channels at their average reference.
Problem problem_of(const Head& head, double rate);

/// Takes the mean of the EEG channels from each of them. `types` is as in a Problem.
void reference_eeg(MatrixView values, const Names& types);

}  // namespace candle
