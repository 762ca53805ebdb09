#pragma once

#include <Eigen/SparseCore>

#include "candle/core/error.hpp"

namespace candle {

using SparseMatrix = Eigen::SparseMatrix<float>;

/// What SciPy's save_npz writes of a CSR or CSC matrix.
SparseMatrix read_sparse_npz(const Path& file);

}  // namespace candle
