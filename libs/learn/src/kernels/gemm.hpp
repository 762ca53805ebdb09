#pragma once

#include <cstdint>

namespace candle {

/// A matrix of floats whose rows, or whose columns, are contiguous.
struct Operand {
  [[nodiscard]] const float* at(std::int64_t row, std::int64_t column) const {
    return data + (transposed ? column * stride + row : row * stride + column);
  }

  const float* data;
  std::int64_t stride;
  bool transposed;  ///< the columns are contiguous
  std::int64_t batch_stride = 0;
};

/// c = a b, or c += a b. Unlike `multiply_add` it takes transposed operands, which a backward pass needs.
struct Gemm {
  Operand a;
  Operand b;
  float* c;
  std::int64_t c_stride;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;  ///< at least 1
  bool add = false;
};

/// On the calling thread.
void gemm(const Gemm& product);

/// `count` products on LibTorch's threads; the results follow each other. The bits do not depend on the
/// number of threads.
void gemm_batch(const Gemm& first, std::int64_t count);

}  // namespace candle
