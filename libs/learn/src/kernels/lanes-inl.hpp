// A vector register of floats, as the fused kernels use it. Included once for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
using Lanes = hn::Vec<decltype(floats)>;
constexpr int lanes = hn::MaxLanes(floats);

HWY_INLINE Lanes splat(float value) { return hn::Set(floats, value); }
HWY_INLINE Lanes load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE void store(Lanes values, float* to) { hn::StoreU(values, floats, to); }
HWY_INLINE void prefetch(const float* from) { __builtin_prefetch(from, 0, 2); }
HWY_INLINE float total(Lanes values) { return hn::ReduceSum(floats, values); }

/// Never overflows, and one over it is never subnormal.
HWY_INLINE Lanes exponential(Lanes x) { return hn::Exp(floats, hn::Min(splat(60), x)); }

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
