// The equations in vector registers, one trial a lane. Included once for each instruction set.
#include <hwy/highway.h>

#include "candle/dynamics/integrator.hpp"
#include "equations/prelude.hpp"

#undef CANDLE_INLINE
#define CANDLE_INLINE HWY_INLINE

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, trials_per_batch> floats;
inline constexpr hn::CappedTag<std::uint32_t, trials_per_batch> words;
inline constexpr hn::CappedTag<std::int32_t, trials_per_batch> integers;
inline constexpr Index lanes = hn::MaxLanes(floats);

template <class T>
struct Lanes {
  using Tag = hn::CappedTag<T, trials_per_batch>;

  Lanes() = default;
  HWY_INLINE Lanes(hn::Vec<Tag> vector) : value(vector) {}       // NOLINT(google-explicit-constructor)
  HWY_INLINE Lanes(T scalar) : value(hn::Set(Tag(), scalar)) {}  // NOLINT(google-explicit-constructor)

  hn::Vec<Tag> value;
};
using Real = Lanes<float>;
using Word = Lanes<std::uint32_t>;

HWY_INLINE Real load(const float* source) { return hn::Load(floats, source); }
HWY_INLINE void store(Real x, float* target) { hn::Store(x.value, floats, target); }

HWY_INLINE Real operator+(Real a, Real b) { return hn::Add(a.value, b.value); }
HWY_INLINE Real operator-(Real a, Real b) { return hn::Sub(a.value, b.value); }
HWY_INLINE Real operator*(Real a, Real b) { return hn::Mul(a.value, b.value); }
HWY_INLINE Real operator/(Real a, Real b) { return hn::Div(a.value, b.value); }
HWY_INLINE Real mul_add(Real a, Real b, Real c) { return hn::MulAdd(a.value, b.value, c.value); }
HWY_INLINE Real clamp(Real x, Real low, Real high) { return hn::Clamp(x.value, low.value, high.value); }
HWY_INLINE Real square_root(Real x) { return hn::Sqrt(x.value); }

HWY_INLINE Word bits_of(Real x) { return hn::BitCast(words, x.value); }
HWY_INLINE Real from_bits(Word x) { return hn::BitCast(floats, x.value); }
HWY_INLINE Real signed_value(Word x) { return hn::ConvertTo(floats, hn::BitCast(integers, x.value)); }

HWY_INLINE Word operator+(Word a, Word b) { return hn::Add(a.value, b.value); }
HWY_INLINE Word operator-(Word a, Word b) { return hn::Sub(a.value, b.value); }
HWY_INLINE Word operator^(Word a, Word b) { return hn::Xor(a.value, b.value); }
HWY_INLINE Word operator|(Word a, Word b) { return hn::Or(a.value, b.value); }

template <int Bits>
HWY_INLINE Word shift_left(Word x) {
  return hn::ShiftLeft<Bits>(x.value);
}
template <int Bits>
HWY_INLINE Word shift_right(Word x) {
  return hn::ShiftRight<Bits>(x.value);
}
template <int Bits>
HWY_INLINE Word rotate_left(Word x) {
  return hn::RotateRight<32 - Bits>(x.value);
}

#include "equations/equations.hpp"

}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
