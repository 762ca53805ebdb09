// Three-vectors whose components are SIMD vectors. Included once for each instruction set.
#if defined(CANDLE_VECTOR3_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CANDLE_VECTOR3_INL
#undef CANDLE_VECTOR3_INL
#else
#define CANDLE_VECTOR3_INL
#endif

#include <hwy/highway.h>

#include "tiled_shells.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, tile_size>;
using Vec = hn::Vec<Floats>;
inline constexpr Floats d;
inline constexpr Index lanes = hn::MaxLanes(d);

struct Vec3 {
  Vec x, y, z;
};

HWY_INLINE Vec3 broadcast(const Eigen::Vector3f& point) {
  return {.x = hn::Set(d, point.x()), .y = hn::Set(d, point.y()), .z = hn::Set(d, point.z())};
}

/// Consecutive columns of a [3, points] matrix.
HWY_INLINE Vec3 load_points(const Matrix& coordinates, Index first) {
  return {.x = hn::LoadU(d, &coordinates(0, first)),
          .y = hn::LoadU(d, &coordinates(1, first)),
          .z = hn::LoadU(d, &coordinates(2, first))};
}

HWY_INLINE Vec3 operator-(const Vec3& a, const Vec3& b) {
  return {.x = hn::Sub(a.x, b.x), .y = hn::Sub(a.y, b.y), .z = hn::Sub(a.z, b.z)};
}

HWY_INLINE Vec dot(const Vec3& a, const Vec3& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, hn::Mul(a.z, b.z)));
}

HWY_INLINE Vec3 cross(const Vec3& a, const Vec3& b) {
  return {.x = hn::MulSub(a.y, b.z, hn::Mul(a.z, b.y)),
          .y = hn::MulSub(a.z, b.x, hn::Mul(a.x, b.z)),
          .z = hn::MulSub(a.x, b.y, hn::Mul(a.y, b.x))};
}

/// 1 / |v|^3: the hardware's estimate of 1 / |v|, cubed, with the first-order correction for its error.
HWY_INLINE Vec inverse_cube(const Vec3& v) {
  const Vec squared = dot(v, v);
  const Vec estimate = hn::ApproximateReciprocalSqrt(squared);
  const Vec estimate_squared = hn::Mul(estimate, estimate);
  const Vec correction = hn::MulAdd(hn::Mul(squared, estimate_squared), hn::Set(d, -1.5F), hn::Set(d, 2.5F));
  return hn::Mul(hn::Mul(estimate_squared, estimate), correction);
}

}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
