// The number type of the neural-mass equations: one value for each trial. Included once for each instruction
// set. Only exactly rounded operations are used, so AVX2 and AVX-512 give the same bits.
#if defined(CANDLE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CANDLE_LANES_INL
#undef CANDLE_LANES_INL
#else
#define CANDLE_LANES_INL
#endif

#include <hwy/highway.h>

#include "candle/dynamics/integrator.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, trials_per_batch>;
inline constexpr Floats d;
inline constexpr Index lanes = hn::MaxLanes(d);

struct Real {
  Real() = default;
  HWY_INLINE Real(hn::Vec<Floats> vector) : value(vector) {}    // NOLINT(google-explicit-constructor)
  HWY_INLINE Real(float scalar) : value(hn::Set(d, scalar)) {}  // NOLINT(google-explicit-constructor)

  hn::Vec<Floats> value;
};

HWY_INLINE Real load(const float* source) { return hn::Load(d, source); }
HWY_INLINE void store(Real x, float* target) { hn::Store(x.value, d, target); }

HWY_INLINE Real operator+(Real a, Real b) { return hn::Add(a.value, b.value); }
HWY_INLINE Real operator-(Real a, Real b) { return hn::Sub(a.value, b.value); }
HWY_INLINE Real operator*(Real a, Real b) { return hn::Mul(a.value, b.value); }
HWY_INLINE Real operator/(Real a, Real b) { return hn::Div(a.value, b.value); }

/// a * b + c, rounded once.
HWY_INLINE Real mul_add(Real a, Real b, Real c) { return hn::MulAdd(a.value, b.value, c.value); }

/// 2^x for x held within +-30, which no sigmoid can tell from infinity. The relative error is under 3e-7.
HWY_INLINE Real bounded_exp2(Real x) {
  const hn::RebindToSigned<Floats> integers;
  const Real bounded = hn::Clamp(x.value, hn::Set(d, -30.0F), hn::Set(d, 30.0F));
  const Real shifter = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  const Real shifted = bounded + shifter;
  const Real fraction = bounded - (shifted - shifter);
  Real power = 1.32764720e-3F;
  for (const float coefficient : {9.67554133e-3F, 5.55071327e-2F, 0.240221197F, 0.693146967F, 1.00000007F})
    power = mul_add(power, fraction, coefficient);
  return hn::BitCast(d, hn::Add(hn::BitCast(integers, power.value),
                                hn::ShiftLeft<23>(hn::BitCast(integers, shifted.value))));
}

}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
