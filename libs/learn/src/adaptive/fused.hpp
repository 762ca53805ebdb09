#pragma once

#include <functional>

#include "adaptive/kernels.hpp"
#include "adaptive/operator_sets.hpp"

// What the fused operators share.

namespace candle::adaptive {

using Tensors = std::vector<at::Tensor>;

at::Tensor fused_dense(const Tensors& inputs, const at::Tensor& weights, const at::Tensor& bias,
                       bool activates);
Evidence fused_weigh(const at::Tensor& columns, const at::Tensor& log_variance, const at::Tensor& base,
                     const at::Tensor& samples, Size measured);

at::Tensor uninitialised(at::IntArrayRef sizes);
at::Tensor zeroed(at::IntArrayRef sizes);

/// Without a history, and with adjacent values along the last axis.
at::Tensor as_rows(const at::Tensor& tensor);

inline float* values_of(const at::Tensor& tensor) {
  return tensor.defined() ? tensor.data_ptr<float>() : nullptr;
}

/// A matrix, or one slice of a stack of them. A stack of one serves every slice.
inline Out rows_of(const at::Tensor& tensor, Size slice = 0) {
  const bool is_stack = tensor.dim() == 3 && tensor.size(0) > 1;
  return {values_of(tensor) + (is_stack ? slice * tensor.stride(0) : 0), tensor.stride(-2)};
}

bool needs_gradient(const Tensors& inputs);

/// Makes `backward` the derivative of `outputs`. It gets their gradients, and gives those of `inputs`. It
/// must hold no output but a detached one.
void record_backward(const Tensors& inputs, const Tensors& outputs,
                     std::function<Tensors(const Tensors&)> backward);

}  // namespace candle::adaptive
