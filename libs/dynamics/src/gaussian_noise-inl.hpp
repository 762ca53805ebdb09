// Counter-based Gaussian noise: Threefry-4x32 of 12 rounds (Salmon et al. 2011), then Box and Muller's
// transform. Included once for each instruction set.
#if defined(CANDLE_GAUSSIAN_NOISE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CANDLE_GAUSSIAN_NOISE_INL
#undef CANDLE_GAUSSIAN_NOISE_INL
#else
#define CANDLE_GAUSSIAN_NOISE_INL
#endif

#include <array>
#include <numbers>

#include "lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {

/// A stream of noise for each lane, addressed by step and region.
class GaussianNoise {
 public:
  static constexpr int per_draw = 4;

  /// One key a lane.
  explicit GaussianNoise(const std::uint64_t* keys) {
    HWY_ALIGN std::array<std::uint32_t, lanes> halves{};
    for (unsigned half = 0; half < 2; ++half) {
      for (Index lane = 0; lane < lanes; ++lane)
        halves[lane] = static_cast<std::uint32_t>(keys[lane] >> (32 * half));
      key_[half] = hn::Load(words, halves.data());
    }
    key_[2] = key_[3] = hn::Zero(words);
    key_[4] = hn::Xor3(key_[0], key_[1], hn::Set(words, 0x1BD11BDA));
  }

  /// Fills [regions, lanes], with `regions` rounded up to a multiple of `per_draw`.
  HWY_INLINE void fill(Index step, int regions, float* noise) const {
    for (int first = 0; first < regions; first += per_draw) {
      Block x = {hn::Set(words, first / per_draw), hn::Set(words, static_cast<std::uint32_t>(step)),
                 hn::Zero(words), hn::Zero(words)};
      add_key<0>(x);
      four_rounds<10, 26, 11, 21, 13, 27, 23, 5>(x);
      add_key<1>(x);
      four_rounds<6, 20, 17, 11, 25, 10, 18, 20>(x);
      add_key<2>(x);
      four_rounds<10, 26, 11, 21, 13, 27, 23, 5>(x);
      add_key<3>(x);
      for (int i = 0; i < per_draw; ++i) store(hn::BitCast(d, x[i]), noise + (first + i) * lanes);
    }
    // A loop of its own is short enough for the processor to overlap several turns.
    for (int first = 0; first < regions; first += 2)
      box_muller(noise + first * lanes, noise + (first + 1) * lanes);
  }

 private:
  static constexpr hn::RebindToUnsigned<Floats> words{};
  static constexpr hn::RebindToSigned<Floats> integers{};
  using Word = hn::Vec<decltype(words)>;
  using Block = std::array<Word, 4>;

  template <int Rotation>
  static HWY_INLINE void mix(Word& a, Word& b) {
    a = hn::Add(a, b);
    b = hn::Xor(hn::RotateRight<32 - Rotation>(b), a);
  }

  template <int R0, int R1, int R2, int R3, int R4, int R5, int R6, int R7>
  static HWY_INLINE void four_rounds(Block& x) {
    mix<R0>(x[0], x[1]), mix<R1>(x[2], x[3]);
    mix<R2>(x[0], x[3]), mix<R3>(x[2], x[1]);
    mix<R4>(x[0], x[1]), mix<R5>(x[2], x[3]);
    mix<R6>(x[0], x[3]), mix<R7>(x[2], x[1]);
  }

  template <int Count>
  HWY_INLINE void add_key(Block& x) const {
    for (int i = 0; i < 4; ++i) x[i] = hn::Add(x[i], key_[(Count + i) % 5]);
    x[3] = hn::Add(x[3], hn::Set(words, Count));
  }

  static HWY_INLINE Real polynomial(Real x, std::initializer_list<float> highest_first) {
    Real sum = *highest_first.begin();
    for (const float* coefficient = highest_first.begin() + 1; coefficient != highest_first.end();
         ++coefficient)
      sum = mul_add(sum, x, *coefficient);
    return sum;
  }

  /// Replaces two vectors of random bits by two of normal numbers, each within 1e-5 of the exact transform's.
  static HWY_INLINE void box_muller(float* first, float* second) {
    // The radius is sqrt(-2 ln u), for u = (31 bits, made odd) / 2^31 = 2^exponent (1 + excess).
    const Word radius_bits = hn::BitCast(words, load(first).value);
    const auto odd = hn::BitCast(integers, hn::Or(hn::ShiftRight<1>(radius_bits), hn::Set(words, 1)));
    const auto bits = hn::BitCast(integers, hn::ConvertTo(d, odd));
    const auto exponent = hn::ShiftRight<23>(hn::Sub(bits, hn::Set(integers, 0x3f3504f3)));  // of sqrt(1/2)
    const Real excess = Real(hn::BitCast(d, hn::Sub(bits, hn::ShiftLeft<23>(exponent)))) - 1.0F;
    const Real whole_part = (Real(31.0F) - hn::ConvertTo(d, exponent)) * (2 * std::numbers::ln2_v<float>);
    const Real radius =
        hn::Sqrt(mul_add(excess,
                         polynomial(excess, {-0.233156123F, 0.371476803F, -0.410508872F, 0.498406725F,
                                             -0.666271266F, 1.00001755F, -2.00000205F}),
                         whole_part)
                     .value);

    // The upper bits give an angle on the right half of the circle, and the lowest bit chooses the half.
    const Word angle_bits = hn::BitCast(words, load(second).value);
    const Real angle =
        Real(hn::ConvertTo(d, hn::BitCast(integers, angle_bits))) * 0x1p-31F;  // in right angles
    const Real squared = angle * angle;
    const Real signed_radius = hn::Xor(radius.value, hn::BitCast(d, hn::ShiftLeft<31>(angle_bits)));
    store(signed_radius *
              polynomial(squared, {0.000858134467F, -0.0208105152F, 0.253650674F, -1.2336982F, 0.999999953F}),
          first);
    store(signed_radius * angle *
              polynomial(squared, {-0.00437058594F, 0.0795000068F, -0.645925721F, 1.57079513F}),
          second);
  }

  std::array<Word, 5> key_;
};

}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
