// Part of equations.hpp: elementary functions.

/// The highest coefficient comes first.
template <class... Coefficient>
CANDLE_INLINE Real polynomial(Real x, Real sum, Coefficient... lower) {
  ((sum = mul_add(sum, x, lower)), ...);
  return sum;
}

/// 2^x for x held within +-30, which no sigmoid can tell from infinity. The relative error is under 3e-7.
CANDLE_INLINE Real bounded_exp2(Real x) {
  const Real bounded = clamp(x, -30.0F, 30.0F);
  const Real shifter = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  const Real shifted = bounded + shifter;
  // NOLINTBEGIN(modernize-use-std-numbers): fitted coefficients, one of which is near ln 2
  const Real power = polynomial(bounded - (shifted - shifter), 1.32764720e-3F, 9.67554133e-3F, 5.55071327e-2F,
                                0.240221197F, 0.693146967F, 1.00000007F);
  // NOLINTEND(modernize-use-std-numbers)
  return from_bits(bits_of(power) + shift_left<23>(bits_of(shifted)));
}

/// Products of constants are formed in double precision and rounded once, because the network is chaotic and
/// magnifies any bias.
constexpr float rounded(double constant) { return static_cast<float>(constant); }

/// A critically damped oscillator's acceleration.
CANDLE_INLINE Real synapse(Real force, double rate, Real potential, Real velocity) {
  return mul_add(velocity, rounded(-2 * rate), mul_add(potential, rounded(-rate * rate), force));
}
