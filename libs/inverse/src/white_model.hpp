#pragma once

#include "candle/head/problem.hpp"

namespace candle {

/// A problem in the coordinates where its noise has unit variance and its gain's rows are orthogonal.
/// Rounding there is relative to each row, so single precision loses nothing in the weak directions.
struct WhiteModel {
  explicit WhiteModel(const Problem& problem);

  [[nodiscard]] Index rank() const { return gain.rows(); }
  [[nodiscard]] Index regions() const { return gain.cols(); }

  Matrix whitener;       ///< [rank, channels]
  Matrix gain;           ///< G, [rank, regions], scaled so that trace(G G') is the rank
  Matrix columns;        ///< G'
  Eigen::ArrayXd power;  ///< the diagonal of G G'
  float unit = 1;        ///< the current density that an activity of 1 under G stands for
  Vector depth_prior;    ///< each region's variance under MNE-Python's depth weighting
  Neighbours neighbours;
  bool knows_noise_level = false;  ///< whether a covariance was given
};

}  // namespace candle
