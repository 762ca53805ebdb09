// Part of equations.hpp: counter-based noise.

/// Threefry-4x32 of 12 rounds (Salmon et al. 2011), with a key of 64 bits.
class Threefry {
 public:
  static constexpr int per_draw = 4;
  using Block = std::array<Word, per_draw>;

  CANDLE_INLINE Threefry(Word low, Word high) : key_{low, high, 0U, 0U, low ^ high ^ 0x1BD11BDAU} {}

  /// The bits of the regions from `per_draw * group` on.
  [[nodiscard]] CANDLE_INLINE Block draw(std::uint32_t group, std::uint32_t step) const {
    Block x = {group, step, 0U, 0U};
    add_key<0>(x);
    four_rounds<10, 26, 11, 21, 13, 27, 23, 5>(x);
    add_key<1>(x);
    four_rounds<6, 20, 17, 11, 25, 10, 18, 20>(x);
    add_key<2>(x);
    four_rounds<10, 26, 11, 21, 13, 27, 23, 5>(x);
    add_key<3>(x);
    return x;
  }

 private:
  template <int Rotation>
  static CANDLE_INLINE void mix(Word& a, Word& b) {
    a = a + b;
    b = rotate_left<Rotation>(b) ^ a;
  }

  template <int R0, int R1, int R2, int R3, int R4, int R5, int R6, int R7>
  static CANDLE_INLINE void four_rounds(Block& x) {
    mix<R0>(x[0], x[1]), mix<R1>(x[2], x[3]);
    mix<R2>(x[0], x[3]), mix<R3>(x[2], x[1]);
    mix<R4>(x[0], x[1]), mix<R5>(x[2], x[3]);
    mix<R6>(x[0], x[3]), mix<R7>(x[2], x[1]);
  }

  template <unsigned Count>
  CANDLE_INLINE void add_key(Block& x) const {
    for (unsigned i = 0; i < 4; ++i) x[i] = x[i] + key_[(Count + i) % 5];
    x[3] = x[3] + Count;
  }

  std::array<Word, 5> key_;
};

/// Two normal numbers from two random words, each within 2e-5 of the exact transform's.
CANDLE_INLINE std::array<Real, 2> box_muller(Word radius_bits, Word angle_bits) {
  // The radius is sqrt(-2 ln u), for u = (31 bits, made odd) / 2^31 = 2^exponent (1 + excess).
  const Word bits = bits_of(signed_value(shift_right<1>(radius_bits) | 1U));
  const Word exponent = shift_right<23>(bits - 0x3f3504f3U);  // those are the bits of sqrt(1/2)
  const Real excess = from_bits(bits - shift_left<23>(exponent)) - 1.0F;
  const Real whole_part = (31.0F - signed_value(exponent)) * (2 * std::numbers::ln2_v<float>);
  const Real slope = polynomial(excess, -0.233156123F, 0.371476803F, -0.410508872F, 0.498406725F,
                                -0.666271266F, 1.00001755F, -2.00000205F);
  const Real radius = square_root(mul_add(excess, slope, whole_part));

  // The upper bits give an angle on the right half of the circle, and the lowest bit chooses the half.
  const Real angle = signed_value(angle_bits) * 0x1p-31F;  // in right angles
  const Real squared = angle * angle;
  const Real signed_radius = from_bits(bits_of(radius) ^ shift_left<31>(angle_bits));
  return {signed_radius *
              polynomial(squared, 0.000858134467F, -0.0208105152F, 0.253650674F, -1.2336982F, 0.999999953F),
          signed_radius * angle *
              polynomial(squared, -0.00437058594F, 0.0795000068F, -0.645925721F, 1.57079513F)};
}
