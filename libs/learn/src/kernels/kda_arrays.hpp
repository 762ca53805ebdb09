#pragma once

#include <cstddef>

/// Before a loop whose arrays should stay in registers.
#ifdef __CUDACC__
#define CANDLE_UNROLLED _Pragma("unroll")
#else
#define CANDLE_UNROLLED _Pragma("GCC unroll 16")
#endif

namespace candle {

inline constexpr int kda_chunk = 16;
inline constexpr int convolution_width = 4;
/// A step's log-decay is at least this, so a chunk's whole decay fits a float's exponent.
inline constexpr float strongest_log_decay = -5;
inline constexpr float length_epsilon = 1e-6F;
inline constexpr float norm_epsilon = 1e-5F;

/// The fused kernels take heads whose size is a multiple of this: a warp, or any vector register.
inline constexpr int kda_grain = 32;

/// A matrix whose rows are `pitch` values apart.
template <class Value>
struct Rows {
  constexpr Value* operator[](int row) const { return first + row * pitch; }

  Value* first;
  int pitch;
};

/// What the fused kernels read and write, all contiguous. `Real` is float, or bfloat16 on a GPU.
template <class Real>
struct KdaArrays {
  [[nodiscard]] constexpr int chunks() const { return (time + kda_chunk - 1) / kda_chunk; }

  /// What the forward pass keeps of each chunk: its first state, its outputs and its residuals.
  [[nodiscard]] constexpr int saved_rows() const { return size + 2 * kda_chunk; }

  /// The floats that one head works in, with `padding` after each row. The pass is the backward one if there
  /// is a `d_output`.
  [[nodiscard]] constexpr std::size_t workspace(int padding) const {
    const int long_rows = size + 11 * kda_chunk + 3 + (d_output != nullptr ? 6 * kda_chunk + 10 : 0);
    return long_rows * (size + padding) + (4 * kda_chunk + 3) * (kda_chunk + padding);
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
  Real* saved = nullptr;            ///< [windows, heads, chunks, saved_rows, size]; null without gradients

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
