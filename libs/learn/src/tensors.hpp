#pragma once

#include <ATen/core/Tensor.h>

#include "candle/core/matrix.hpp"

namespace candle {

at::Tensor to_tensor(const Matrix& matrix);
Matrix to_matrix(const at::Tensor& tensor);

/// The matrix `index` of a contiguous [count, rows, columns] tensor of floats on the host, in place.
inline Eigen::Map<Matrix> matrix_at(const at::Tensor& tensor, Index index) {
  return {tensor.data_ptr<float>() + index * tensor.stride(0), tensor.size(1), tensor.size(2)};
}

}  // namespace candle
