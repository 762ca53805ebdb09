#pragma once

#include <Eigen/Core>

namespace candle {

using Index = Eigen::Index;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXf;
using MatrixView = Eigen::Ref<Matrix>;
using ConstMatrixView = Eigen::Ref<const Matrix>;

/// c += scale * a * b. Unlike Eigen's product it chooses its instructions at run time, and unlike a BLAS it
/// streams `a` without repacking it and gives the same bits for any number of threads.
void multiply_add(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView c, float scale = 1);

void multiply_into(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView c);
Matrix multiply(const ConstMatrixView& a, const ConstMatrixView& b);

/// Block Gauss-Jordan elimination. It pivots only within a block, so every leading submatrix must be well
/// conditioned.
void invert_in_place(Matrix& matrix);

}  // namespace candle
