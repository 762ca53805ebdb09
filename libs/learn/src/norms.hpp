#pragma once

#include <ATen/core/Tensor.h>

// Signals are [windows, time, features].

namespace candle {

/// A residual stream with a branch added, and the norm of that sum.
struct Normed {
  at::Tensor sum;
  at::Tensor normed;
};

/// `branch` may be undefined. With a `gain` and a `bias`, each feature is standardised along time; without,
/// each step gets unit RMS.
struct NormInputs {
  at::Tensor stream;
  at::Tensor branch;
  at::Tensor gain = {};
  at::Tensor bias = {};
};

/// From LibTorch's operations.
Normed composed_norm(const NormInputs& inputs);

/// The same as one CUDA kernel, with the branch and the norm in bfloat16, for a multiple of `gpu::pack`
/// features.
Normed fused_norm(const NormInputs& inputs);

}  // namespace candle
