#include "candle/core/times.hpp"

namespace candle {

void multiply_add(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView c, float scale) {
  times_into(a, b, c, scale, true);
}

void multiply_into(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView c) { times_into(a, b, c); }

Matrix multiply(const ConstMatrixView& a, const ConstMatrixView& b) { return times(a, b); }

}  // namespace candle
