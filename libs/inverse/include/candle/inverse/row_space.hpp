#pragma once

#include "candle/core/matrix.hpp"

namespace candle {

/// A gain matrix L = scale U S V', by its left factors. V' is `whitener() * L / scale`.
/// Directions that L does not reach, such as the one that a reference removes, are left out.
struct RowSpace {
  explicit RowSpace(const Matrix& gain);

  /// S^-1 U', with zero rows to make it [channels, channels].
  [[nodiscard]] Matrix whitener() const;

  double scale;            ///< the RMS norm of L's rows
  Eigen::MatrixXd left;    ///< U, [channels, rank]
  Eigen::VectorXd values;  ///< S
};

}  // namespace candle
