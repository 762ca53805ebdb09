#include <algorithm>

#include "candle/core/large_buffer.hpp"
#include "candle/signal/filter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "zero_phase.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, BandPass::lanes>;
using Vec = hn::Vec<Floats>;
constexpr Floats d;

/// Two trapezoidal integrators in a loop.
class Section {
 public:
  explicit Section(FilterSection design)
      : frequency_(hn::Set(d, design.frequency)),
        feedback_(hn::Set(d, design.frequency + design.damping)),
        scale_(hn::Set(d, 1 / (1 + design.frequency * (design.frequency + design.damping)))) {}

  struct Outputs {
    Vec high;
    Vec low;
  };

  HWY_INLINE Outputs step(Vec input) {
    const Vec high = hn::Mul(hn::NegMulAdd(feedback_, band_state_, hn::Sub(input, low_state_)), scale_);
    const Vec band = hn::MulAdd(frequency_, high, band_state_);
    const Vec low = hn::MulAdd(frequency_, band, low_state_);
    band_state_ = hn::MulAdd(frequency_, high, band);
    low_state_ = hn::MulAdd(frequency_, band, low);
    return {.high = high, .low = low};
  }

 private:
  Vec frequency_, feedback_, scale_;
  Vec band_state_ = hn::Zero(d);
  Vec low_state_ = hn::Zero(d);
};

class Cascade {
 public:
  explicit Cascade(const BandPass& design)
      : sections_{Section(design.high_pass[0]), Section(design.high_pass[1]), Section(design.low_pass[0]),
                  Section(design.low_pass[1])},
        gain_(hn::Set(d, design.gain)) {}

  HWY_INLINE Vec step(Vec input) {
    const Vec passed = sections_[1].step(sections_[0].step(input).high).high;
    return hn::Mul(gain_, sections_[3].step(sections_[2].step(passed).low).low);
  }

 private:
  std::array<Section, 4> sections_;
  Vec gain_;
};

/// `tail` is room for the mirrored end, which must be set aside before the forward pass overwrites its
/// source.
void filter_vector(const BandPass& design, float* signal, Index samples, float* tail) {
  constexpr Index stride = BandPass::lanes;
  const Index padding = design.padding();
  const auto mirrored = [&](Index t)
                            HWY_ATTR { return hn::Load(d, signal + mirrored_index(t, samples) * stride); };

  // Starting from the local level, not from zero, keeps an electrode's offset from ringing.
  const Index settling = padding / 2;
  Vec level = hn::Zero(d);
  for (Index t = 0; t < settling; ++t) level = hn::Add(level, mirrored(t - padding));
  level = hn::Div(level, hn::Set(d, static_cast<float>(settling)));
  for (Index t = 0; t < padding; ++t) hn::Store(mirrored(samples + t), d, tail + t * stride);

  Cascade forward(design);
  for (Index t = -padding; t < 0; ++t) forward.step(hn::Sub(mirrored(t), level));
  for (const auto& [data, count] : {std::pair(signal, samples), std::pair(tail, padding)})
    for (Index t = 0; t < count; ++t)
      hn::Store(forward.step(hn::Sub(hn::Load(d, data + t * stride), level)), d, data + t * stride);

  Cascade backward(design);
  for (const auto& [data, count] : {std::pair(tail, padding), std::pair(signal, samples)})
    for (Index t = count - 1; t >= 0; --t)
      hn::Store(backward.step(hn::Load(d, data + t * stride)), d, data + t * stride);
}

void filter_interleaved(const BandPass& design, float* signals, Index samples) {
  const LargeBuffer tail(design.padding() * BandPass::lanes);
  for (size_t lane = 0; lane < BandPass::lanes; lane += hn::Lanes(d))
    filter_vector(design, signals + lane, samples, tail.data());
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {

HWY_EXPORT(filter_interleaved);

void BandPass::apply_interleaved(float* signals, Index samples) const {
  if (samples > 0) HWY_DYNAMIC_DISPATCH(filter_interleaved)(*this, signals, samples);
}

}  // namespace candle
#endif
