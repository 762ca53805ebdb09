#include "samples.hpp"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "samples.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, Samples::overhang>;
constexpr Floats d;
constexpr hn::RebindToUnsigned<Floats> words;
using Vec = hn::Vec<Floats>;
using Words = hn::Vec<hn::RebindToUnsigned<Floats>>;

HWY_INLINE Vec between(float a, float b, float c, Vec towards_b, Vec towards_c) {
  return hn::MulAdd(hn::Set(d, b - a), towards_b, hn::MulAdd(hn::Set(d, c - a), towards_c, hn::Set(d, a)));
}

/// Red and blue lie a byte apart, so one product dims both.
HWY_INLINE Words lit(Words colour, Vec facing) {
  const Vec light = hn::MulAdd(hn::ZeroIfNegative(facing), hn::Set(d, 0.6F * 256), hn::Set(d, 0.4F * 256));
  const Words factor = hn::BitCast(words, hn::ConvertInRangeTo(hn::RebindToSigned<Floats>(), light));
  const Words red_blue = hn::Set(words, 0xff00ffU);
  const Words green = hn::Set(words, 0x00ff00U);
  return hn::Or(hn::And(hn::ShiftRight<8>(hn::Mul(hn::And(colour, red_blue), factor)), red_blue),
                hn::And(hn::ShiftRight<8>(hn::Mul(hn::And(colour, green), factor)), green));
}

HWY_INLINE void fill_triangle(Samples& samples, const Corner a, const Corner b, const Corner c) {
  constexpr float slack = -1e-4F;  // so that no sample slips between two triangles
  const float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  if (!(area < 0)) return;
  const auto within = [](float place, int end) {
    return static_cast<int>(std::clamp(place + 1, 0.0F, static_cast<float>(end)));
  };
  const int left = within(std::min({a.x, b.x, c.x}) - 0.01F, samples.width);
  const int right = within(std::max({a.x, b.x, c.x}), samples.width);
  const int top = within(std::min({a.y, b.y, c.y}) - 0.01F, samples.height);
  const int bottom = within(std::max({a.y, b.y, c.y}), samples.height);
  const float scale = 1 / area;
  const size_t width = samples.width;
  float* const depths = samples.depth.data();
  std::uint32_t* const colours = samples.colour.data();
  for (int x = left; x < right; x += static_cast<int>(hn::Lanes(d))) {
    const auto on_row = hn::FirstN(d, right - x);
    const Vec across = hn::Iota(d, static_cast<float>(x) - a.x);
    const Vec b_across = hn::Mul(across, hn::Set(d, scale * (c.y - a.y)));
    const Vec c_across = hn::Mul(across, hn::Set(d, scale * (a.y - b.y)));
    for (int y = top; y < bottom; ++y) {
      // The barycentric weights.
      const Vec down = hn::Set(d, scale * (static_cast<float>(y) - a.y));
      const Vec of_b = hn::MulAdd(down, hn::Set(d, a.x - c.x), b_across);
      const Vec of_c = hn::MulAdd(down, hn::Set(d, b.x - a.x), c_across);
      const Vec of_a = hn::Sub(hn::Set(d, 1), hn::Add(of_b, of_c));
      const size_t place = y * width + x;
      const Vec depth = between(a.depth, b.depth, c.depth, of_b, of_c);
      const auto inside = hn::And(on_row, hn::Ge(hn::Min(of_a, hn::Min(of_b, of_c)), hn::Set(d, slack)));
      const Vec nearest = hn::LoadU(d, depths + place);
      const auto seen = hn::And(inside, hn::Gt(depth, nearest));
      const Words colour =
          hn::IfThenElse(hn::RebindMask(words, hn::Ge(of_a, hn::Max(of_b, of_c))), hn::Set(words, a.colour),
                         hn::IfThenElse(hn::RebindMask(words, hn::Ge(of_b, of_c)), hn::Set(words, b.colour),
                                        hn::Set(words, c.colour)));
      // Whole vectors, since AVX2's masked store is very slow on AMD's processors.
      hn::StoreU(hn::IfThenElse(seen, depth, nearest), d, depths + place);
      hn::StoreU(hn::IfThenElse(hn::RebindMask(words, seen),
                                lit(colour, between(a.facing, b.facing, c.facing, of_b, of_c)),
                                hn::LoadU(words, colours + place)),
                 words, colours + place);
    }
  }
}

void fill_triangles(Samples& samples, std::span<const Corner> corners, std::span<const Triangle> triangles) {
  for (const auto& [a, b, c] : triangles) fill_triangle(samples, corners[a], corners[b], corners[c]);
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {
namespace {
HWY_EXPORT(fill_triangles);
}

Samples::Samples(int columns, int rows)
    : width(columns),
      height(rows),
      depth(static_cast<size_t>(columns) * rows + overhang, std::numeric_limits<float>::lowest()),
      colour(depth.size(), 0xffffffU) {}

void Samples::fill(std::span<const Corner> corners, std::span<const Triangle> triangles) {
  HWY_DYNAMIC_DISPATCH(fill_triangles)(*this, corners, triangles);
}

}  // namespace candle
#endif
