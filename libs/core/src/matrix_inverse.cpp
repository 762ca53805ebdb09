#include <Eigen/LU>
#include <algorithm>

#include "candle/core/matrix.hpp"

namespace candle {

void invert_in_place(Matrix& matrix) {
  constexpr Index largest_direct = 32;
  const Index size = matrix.rows();
  if (size <= largest_direct) {
    matrix = matrix.partialPivLu().inverse().eval();
    return;
  }
  const Index block = size <= 4 * largest_direct ? largest_direct : 4 * largest_direct;
  for (Index first = 0; first < size; first += block) {
    const Index count = std::min(block, size - first);
    Matrix pivot_inverse = matrix.block(first, first, count, count);
    invert_in_place(pivot_inverse);
    const Matrix column = matrix.middleCols(first, count);
    matrix.middleCols(first, count).setZero();
    matrix.block(first, first, count, count).setIdentity();
    const Matrix row = multiply(pivot_inverse, matrix.middleRows(first, count));
    multiply_add(column, row, matrix, -1);
    matrix.middleRows(first, count) = row;
  }
}

}  // namespace candle
