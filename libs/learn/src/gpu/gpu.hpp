#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "kernels/kda_arrays.hpp"

// All that needs CUDA's own headers. Everything goes to LibTorch's current device and stream.

namespace candle::gpu {

/// The bits of a bfloat16.
using Bfloat16 = std::uint16_t;

/// The norms and the pointwise steps take rows whose length, and whose distance, is a multiple of this.
inline constexpr int pack = 8;

/// Whether the programs were built with CANDLE_CUDA_LEARN. If not, the rest throws.
bool has_kernels();

/// The forward or the backward pass.
void run_kda(const KdaArrays<float>& arrays);
void run_kda(const KdaArrays<Bfloat16>& arrays);

/// A residual sum and its norm, all [windows, time, width] unless said. With a gain the norm standardises
/// each feature along time; without, it gives each step unit RMS.
struct NormArrays {
  int windows = 0;
  int time = 0;
  int width = 0;

  const float* stream = nullptr;
  const Bfloat16* branch = nullptr;  ///< if null, `sum` is `stream`
  const float* gain = nullptr;       ///< [width]
  const float* bias = nullptr;       ///< [width]
  float* sum = nullptr;
  Bfloat16* normed = nullptr;

  const float* d_sum = nullptr;
  const Bfloat16* d_normed = nullptr;  ///< makes the pass the backward one
  float* d_stream = nullptr;
  Bfloat16* d_branch = nullptr;
  float* d_gain_and_bias = nullptr;  ///< [windows, 2, width]
};
void run_norm(const NormArrays& arrays);

/// What lies between the gated attention unit's products, with its operands. A gradient is written over that
/// of the step's result unless it is named.
enum class Pointwise : std::uint8_t {
  silu,            ///< x, result
  d_silu,          ///< x, gradient
  squared_relu,    ///< x, which becomes the result
  d_squared_relu,  ///< the result, gradient
  gate,            ///< u, y, and the result silu(u) y
  d_gate           ///< u, y, the result's gradient, d_u, d_y
};
using Operands = std::array<Rows<Bfloat16>, 5>;
void run_pointwise(Pointwise step, std::int64_t rows, int columns, const Operands& operands);

/// Records what `work` queues as a CUDA graph, without running it. The result runs it.
std::function<void()> record_graph(const std::function<void()>& work);

}  // namespace candle::gpu
