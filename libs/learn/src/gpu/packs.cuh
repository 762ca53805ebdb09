// Neighbouring values that one thread loads, works on as floats, and stores.
#pragma once

#include <cuda_bf16.h>

#include <type_traits>

#include "gpu/gpu.hpp"

namespace candle::gpu {

template <int Count>
struct alignas(16) Pack {
  __device__ float& operator[](int i) { return values[i]; }
  __device__ float operator[](int i) const { return values[i]; }

  float values[Count];
};

template <int Count>
struct alignas(2 * Count) HalfPack {
  __nv_bfloat162 pairs[Count / 2];
};

template <int Count>
__device__ Pack<Count> load_pack(const float* from) {
  return *reinterpret_cast<const Pack<Count>*>(from);
}

template <int Count>
__device__ Pack<Count> load_pack(const Bfloat16* from) {
  using Bits = std::conditional_t<Count == 4, uint2, uint4>;
  const Bits bits = *reinterpret_cast<const Bits*>(from);
  const auto halves = reinterpret_cast<const HalfPack<Count>&>(bits);
  Pack<Count> values;
  for (int i = 0; i < Count / 2; ++i) {
    values[2 * i] = __low2float(halves.pairs[i]);
    values[2 * i + 1] = __high2float(halves.pairs[i]);
  }
  return values;
}

template <int Count>
__device__ void store_pack(const Pack<Count>& values, float* to) {
  *reinterpret_cast<Pack<Count>*>(to) = values;
}

template <int Count>
__device__ void store_pack(const Pack<Count>& values, Bfloat16* to) {
  using Bits = std::conditional_t<Count == 4, uint2, uint4>;
  HalfPack<Count> halves;
  for (int i = 0; i < Count / 2; ++i)
    halves.pairs[i] = __floats2bfloat162_rn(values[2 * i], values[2 * i + 1]);
  *reinterpret_cast<Bits*>(to) = reinterpret_cast<const Bits&>(halves);
}

/// Over the threads of a warp that are a multiple of `nearest` apart.
__device__ inline float warp_sum(float value, int nearest = 1) {
  for (int distance = 16; distance >= nearest; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

}  // namespace candle::gpu
