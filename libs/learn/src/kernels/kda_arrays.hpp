#pragma once

#include <cstddef>

namespace candle {

inline constexpr int kda_chunk = 16;
inline constexpr int convolution_width = 4;
/// A step's log-decay is at least this, so a chunk's whole decay fits a float's exponent.
inline constexpr float strongest_log_decay = -5;
inline constexpr float length_epsilon = 1e-6F;
inline constexpr float norm_epsilon = 1e-5F;

/// The fused kernels take heads whose size is a multiple of this: a warp, or any vector register.
inline constexpr int kda_grain = 32;

/// What the fused kernels read and write, all contiguous. `Real` is float, or bfloat16 on a GPU.
template <class Real>
struct KdaArrays {
  [[nodiscard]] constexpr int chunks() const { return (time + kda_chunk - 1) / kda_chunk; }

  /// The floats that one head works in. The pass is the backward one if there is a `d_output`.
  [[nodiscard]] constexpr std::size_t workspace() const {
    return std::size_t{1} * size *
               (size + 11 * kda_chunk + 3 + (d_output != nullptr ? 6 * kda_chunk + 10 : 0)) +
           4 * kda_chunk * kda_chunk + 2 * kda_chunk;
  }

  int windows = 0;
  int time = 0;
  int heads = 0;
  int size = 0;

  const Real* projected = nullptr;  ///< [windows, time, 3, heads, size]: q, k and v before the convolution
  const float* taps = nullptr;      ///< [convolution_width, 3, heads, size], the last for the present
  const Real* decay = nullptr;      ///< [windows, time, heads, size], before the sigmoid
  const float* beta = nullptr;      ///< [windows, time, heads]
  const Real* gate = nullptr;       ///< like `decay`
  Real* output = nullptr;           ///< like `decay`
  float* states = nullptr;  ///< [windows, heads, chunks, size, size], kept for a backward pass if not null

  const Real* d_output = nullptr;
  Real* d_projected = nullptr;
  float* d_taps = nullptr;  ///< like `taps` for each window; added to
  Real* d_decay = nullptr;
  float* d_beta = nullptr;
  Real* d_gate = nullptr;
};

/// The forward or the backward pass, on the CPU.
void run_kda(const KdaArrays<float>& arrays);

}  // namespace candle
