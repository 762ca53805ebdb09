#pragma once

#include <ATen/core/Tensor.h>

// Differentiable operators that have kernels of our own for floats on the CPU, and are LibTorch's elsewhere.

namespace candle {

/// Of two matrices, or of two batches of them.
at::Tensor product(const at::Tensor& a, const at::Tensor& b);

/// x W' + bias, in the type of x.
at::Tensor dense(const at::Tensor& x, const at::Tensor& weights, const at::Tensor& bias = {});

/// x W' for each run of `sizes` rows of W, each contiguous.
std::vector<at::Tensor> dense_parts(const at::Tensor& x, const at::Tensor& weights, at::IntArrayRef sizes);

/// Of all values, in one pass each way.
at::Tensor sum_of_squares(const at::Tensor& x);

}  // namespace candle
