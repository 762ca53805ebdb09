// The equations on plain numbers, for a CUDA thread or for the host.
#pragma once

#include <cstring>

#include "equations/prelude.hpp"

#ifdef __CUDACC__
#define CANDLE_INLINE __host__ __device__ __forceinline__
#else
#define CANDLE_INLINE inline
#endif

namespace candle::scalar {

using Real = float;
using Word = std::uint32_t;

/// a * b + c, rounded once.
CANDLE_INLINE Real mul_add(Real a, Real b, Real c) { return fmaf(a, b, c); }
CANDLE_INLINE Real clamp(Real x, Real low, Real high) { return fminf(fmaxf(x, low), high); }
CANDLE_INLINE Real square_root(Real x) { return sqrtf(x); }

template <class To, class From>
CANDLE_INLINE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
CANDLE_INLINE Word bits_of(Real x) { return same_bits<Word>(x); }
CANDLE_INLINE Real from_bits(Word x) { return same_bits<Real>(x); }
CANDLE_INLINE Real signed_value(Word x) { return static_cast<Real>(static_cast<std::int32_t>(x)); }

template <int Bits>
CANDLE_INLINE Word shift_left(Word x) {
  return x << Bits;
}
template <int Bits>
CANDLE_INLINE Word shift_right(Word x) {
  return x >> Bits;
}
template <int Bits>
CANDLE_INLINE Word rotate_left(Word x) {
  return x << Bits | x >> (32 - Bits);
}

#include "equations/equations.hpp"

}  // namespace candle::scalar
