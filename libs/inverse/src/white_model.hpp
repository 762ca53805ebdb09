#pragma once

#include "candle/head/problem.hpp"

namespace candle {

/// A problem in the coordinates where its noise has unit variance and its gain's rows are orthogonal.
/// Rounding there is relative to each row, so single precision loses nothing in the weak directions.
struct WhiteModel {
  explicit WhiteModel(const Problem& problem);

  [[nodiscard]] Index rank() const { return gain.rows(); }
  [[nodiscard]] Index regions() const { return gain.cols(); }

  /// G diag(variances) G'.
  [[nodiscard]] Eigen::MatrixXd covariance_of(const Vector& variances) const;

  Matrix whitener;       ///< [rank, channels]
  Matrix gain;           ///< G, [rank, regions], scaled so that trace(G G') is the rank
  Matrix columns;        ///< G'
  Eigen::ArrayXd power;  ///< the diagonal of G G'
  float unit = 1;        ///< the current density that an activity of 1 under G stands for
  Vector depth_prior;    ///< each region's variance under MNE-Python's depth weighting
  Neighbours neighbours;
  bool knows_noise_level = false;  ///< whether a covariance was given
};

/// H such that H' H is the inverse of `covariance` + `loading` I.
Matrix inverse_root(Eigen::MatrixXd covariance, double loading);

/// The principal axes of some data, strongest first, without those that hold only rounding.
struct PrincipalAxes {
  explicit PrincipalAxes(const Matrix& data);

  Matrix axes;            ///< as rows
  Eigen::ArrayXd energy;  ///< the sum of squares along each
};

}  // namespace candle
