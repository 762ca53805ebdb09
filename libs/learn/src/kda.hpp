#pragma once

#include <ATen/core/Tensor.h>

#include "kernels/kda_arrays.hpp"

namespace candle {

/// Kimi Delta Attention from a zero state: S' = diag(e^g) S; S = S' + beta k (v - S'^T k)^T; o = S^T q.
/// `query`, `key` and `log_decay` are [heads, time, key size], `value` is [heads, time, value size] and
/// `beta` is [heads, time]. Time is taken a chunk at once, by matrix products; docs/methods.md has the
/// derivation.
at::Tensor chunked_kda(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value,
                       const at::Tensor& log_decay, const at::Tensor& beta);

/// All of a KDA layer that lies between its linear maps. The shapes are those of `KdaArrays`, with heads and
/// their sizes flattened. `taps` and `beta` are never of half precision.
struct KdaInputs {
  at::Tensor projected;
  at::Tensor taps;
  at::Tensor decay;
  at::Tensor beta;
  at::Tensor gate;
};

/// Convolution, SiLU, unit queries and keys, the recurrence, then each head's RMS norm times the gate's
/// sigmoid; from LibTorch's operations.
at::Tensor composed_kda(const KdaInputs& inputs);

/// The same as one kernel, for heads whose size is a multiple of `kda_grain`.
at::Tensor fused_kda(const KdaInputs& inputs);

}  // namespace candle
