#pragma once

#include <ATen/core/Tensor.h>

namespace candle {

/// A step's log-decay is at least this, so a chunk's whole decay fits a float's exponent.
inline constexpr double strongest_log_decay = -5;
inline constexpr std::int64_t kda_chunk = 16;

/// Kimi Delta Attention from a zero state: S' = diag(e^g) S; S = S' + beta k (v - S'^T k)^T; o = S^T q.
/// `query`, `key` and `log_decay` are [heads, time, key size], `value` is [heads, time, value size] and
/// `beta` is [heads, time]. Time is taken a chunk at once, by matrix products; docs/methods.md has the
/// derivation.
at::Tensor chunked_kda(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value,
                       const at::Tensor& log_decay, const at::Tensor& beta);

}  // namespace candle
