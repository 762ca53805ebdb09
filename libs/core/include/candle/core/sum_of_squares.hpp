#pragma once

#include "candle/core/matrix.hpp"

namespace candle {

/// Of each row, in double precision: squares of teslas or of current densities leave a float's range.
Eigen::VectorXd sum_of_squares(const ConstMatrixView& rows);

}  // namespace candle
