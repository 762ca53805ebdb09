// What kernels/kda_forward.hpp needs of a GPU. A block takes one head, a warp stands for a vector register,
// and the products run on tensor cores in TF32, with the state in floats.
#pragma once

#include "gpu/packs.cuh"

namespace candle::warps {

#define CANDLE_KERNEL __device__ __forceinline__

using gpu::Bfloat16;
using Lanes = float;
constexpr int lanes = 32;
constexpr int threads = 16 * lanes;
/// Puts the rows that a warp reads together into different banks of shared memory.
constexpr int padding = 4;

CANDLE_KERNEL int lane() { return threadIdx.x % lanes; }
CANDLE_KERNEL constexpr int workers() { return threads / lanes; }
CANDLE_KERNEL int worker() { return threadIdx.x / lanes % workers(); }
CANDLE_KERNEL void synchronise() { __syncthreads(); }

CANDLE_KERNEL float splat(float value) { return value; }
CANDLE_KERNEL float load(const float* from) { return from[lane()]; }
CANDLE_KERNEL float load(const Bfloat16* from) { return __uint_as_float(__ldg(from + lane()) << 16U); }
CANDLE_KERNEL void store(float value, float* to) { to[lane()] = value; }
CANDLE_KERNEL void store(float value, Bfloat16* to) {
  to[lane()] = __bfloat16_as_ushort(__float2bfloat16(value));
}
CANDLE_KERNEL void prefetch(const void* from) { asm volatile("prefetch.global.L2 [%0];" ::"l"(from)); }
CANDLE_KERNEL float exponential(float x) { return __expf(x); }
CANDLE_KERNEL float total(float value) { return gpu::warp_sum(value); }

/// A thread's `Count` factors in one row or column of an operand, as TF32.
template <int Count>
struct Factors {
  std::uint32_t bits[Count];
};

/// Tensor cores drop the lowest 13 bits, so this rounds.
CANDLE_KERNEL std::uint32_t rounded(float value) { return __float_as_uint(value) + 0x1000U; }
CANDLE_KERNEL std::uint32_t rounded(Bfloat16 value) { return value << 16U; }

template <int Count, bool AlongRow, class Value>
CANDLE_KERNEL Factors<Count> fetch(Rows<Value> matrix, int line, int first) {
  struct alignas(Count * sizeof(Value) < 16 ? Count * sizeof(Value) : 16) Run {
    Value values[Count];
  } run;
  if constexpr (AlongRow)
    run = *reinterpret_cast<const Run*>(matrix[line] + first);
  else
    for (int i = 0; i < Count; ++i) run.values[i] = matrix[first + i][line];
  Factors<Count> factors;
  for (int i = 0; i < Count; ++i) factors.bits[i] = rounded(run.values[i]);
  return factors;
}

/// Each warp takes tiles of 16 `Down` rows and 8 `Across` columns. The instruction does not mind which rows
/// and which terms of the sums a thread brings, so they are chosen for wide loads without bank conflicts.
template <bool TransposeA, bool TransposeB, int Down, int Across, class Value>
CANDLE_KERNEL void multiply_tiles(Rows<float> a, Rows<Value> b, Rows<float> c, int rows, int columns,
                                  int depth, bool add) {
  constexpr int run = TransposeB ? 8 : 2;
  const int group = lane() / 4;
  const int member = lane() % 4;
  const int own_row = TransposeB ? group : group % 4 * 2 + group / 4;
  const int across = columns / (8 * Across);
  // Products between the same barriers are mostly of different kinds, and so go to different warps.
  const int first_tile = TransposeA || TransposeB ? workers() - 1 - worker() : worker();
  for (int tile = first_tile; tile < rows / (16 * Down) * across; tile += workers()) {
    const int row = tile / across * 16 * Down + own_row;
    const int column = tile % across * 8 * Across;
    const auto result = [&](int i, int j) -> float2& {
      return *reinterpret_cast<float2*>(c[row + 8 * i] + column + 8 * j + 2 * member);
    };
    float2 sums[2 * Down][Across];
    for (int i = 0; i < 2 * Down; ++i)
      for (int j = 0; j < Across; ++j) sums[i][j] = add ? result(i, j) : float2{};
#pragma unroll
    for (int k = 0; k < depth; k += 4 * run) {
      Factors<run> left[2 * Down];
      for (int i = 0; i < 2 * Down; ++i) left[i] = fetch<run, !TransposeA>(a, row + 8 * i, k + run * member);
      for (int j = 0; j < Across; ++j) {
        const auto right = fetch<run, TransposeB>(b, column + 8 * j + group, k + run * member);
        for (int term = 0; term < run; term += 2)
          for (int i = 0; i < 2 * Down; i += 2)
            asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
                "{%0,%1,%2,%3};"
                : "+f"(sums[i][j].x), "+f"(sums[i][j].y), "+f"(sums[i + 1][j].x), "+f"(sums[i + 1][j].y)
                : "r"(left[i].bits[term]), "r"(left[i + 1].bits[term]), "r"(left[i].bits[term + 1]),
                  "r"(left[i + 1].bits[term + 1]), "r"(right.bits[term]), "r"(right.bits[term + 1]));
      }
    }
    for (int i = 0; i < 2 * Down; ++i)
      for (int j = 0; j < Across; ++j) result(i, j) = sums[i][j];
  }
}

/// `rows` and `columns` are a chunk or a multiple of 32.
template <bool TransposeA, bool TransposeB, class Value>
CANDLE_KERNEL void multiply(Rows<float> a, Rows<Value> b, Rows<float> c, int rows, int columns, int depth,
                            bool add) {
  if (columns == kda_chunk)
    multiply_tiles<TransposeA, TransposeB, 1, 1>(a, b, c, rows, columns, depth, add);
  else if (rows == kda_chunk)
    multiply_tiles<TransposeA, TransposeB, 1, 2>(a, b, c, rows, columns, depth, add);
  else
    multiply_tiles<TransposeA, TransposeB, 2, TransposeA ? 4 : 2>(a, b, c, rows, columns, depth, add);
}

}  // namespace candle::warps
