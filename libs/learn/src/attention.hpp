#pragma once

#include <ATen/core/Tensor.h>

namespace candle {

/// silu(u) (relu(query key')^2 silu(v)), for `query` and `key` of [windows, time, size], and u beside v in
/// [windows, time, 2 features]; from LibTorch's operations.
at::Tensor composed_attention(const at::Tensor& u_and_v, const at::Tensor& query, const at::Tensor& key);

/// The same with CUDA kernels between its products, in bfloat16, for a multiple of `gpu::pack` features.
at::Tensor fused_attention(const at::Tensor& u_and_v, const at::Tensor& query, const at::Tensor& key);

}  // namespace candle
