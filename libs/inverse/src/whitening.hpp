#pragma once

#include "candle/head/problem.hpp"

namespace candle {

/// [rank, channels]: takes the problem's noise to unit variance, and drops the directions that a reference or
/// a projection has removed. Without a covariance the noise is taken to be white, at MNE-Python's level for
/// each type of sensor. `gram` is the gain times its transpose.
Eigen::MatrixXd noise_whitener(const Problem& problem, const Eigen::MatrixXd& gram);

}  // namespace candle
