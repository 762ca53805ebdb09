// The Jansen-Rit neural mass, in mV and ms. Included once for each instruction set.
#if defined(CANDLE_JANSEN_RIT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CANDLE_JANSEN_RIT_INL
#undef CANDLE_JANSEN_RIT_INL
#else
#define CANDLE_JANSEN_RIT_INL
#endif

#include <array>
#include <cmath>
#include <numbers>

#include "lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {

struct JansenRit {
  /// The potentials that pyramidal, excitatory and inhibitory cells cause, then their rates of change.
  using State = std::array<Real, 6>;
  static constexpr int noisy_variable = 4;

  /// The excitatory gain A, in mV.
  static constexpr float excitability(bool is_source) { return is_source ? 3.5F : 3.25F; }

  static HWY_INLINE Real output(const State& y) { return y[1] - y[2]; }

  /// The pyramidal cells' firing, per ms, which is what other regions receive.
  static HWY_INLINE Real firing(const State& y) {
    return Real(top_rate) / (bounded_exp2(mul_add(output(y), -steepness, steepness * threshold)) + 1.0F);
  }

  /// `input` is the mean input plus that from other regions.
  static HWY_INLINE State derivative(const State& y, Real own_firing, Real input, Real gain) {
    // The two kinds of interneuron see C y0 and C y0 / 4, so one exponential serves both.
    const Real quarter = bounded_exp2(y[0] * (-steepness * contacts / 4));
    const Real half = quarter * quarter;
    const Real excitatory = Real(0.8F * contacts * top_rate) / mul_add(half * half, at_rest, 1.0F);
    const Real inhibitory =
        Real(inhibitory_gain * b * contacts / 4 * top_rate) / mul_add(quarter, at_rest, 1.0F);
    const Real drive = gain * a;
    return {y[3],
            y[4],
            y[5],
            synapse(drive * own_firing, a, y[0], y[3]),
            synapse(drive * (input + excitatory), a, y[1], y[4]),
            synapse(inhibitory, b, y[2], y[5])};
  }

 private:
  static constexpr float a = 0.1F;   // per ms
  static constexpr float b = 0.05F;  // per ms
  static constexpr float inhibitory_gain = 22;
  static constexpr float contacts = 135;
  static constexpr float top_rate = 0.005F;
  static constexpr float threshold = 6;
  static constexpr float steepness = 0.56F * std::numbers::log2e_v<float>;
  static constexpr float at_rest = 28.7891909F;  // 2^(steepness * threshold)

  /// A critically damped oscillator's acceleration.
  static HWY_INLINE Real synapse(Real force, float rate, Real potential, Real velocity) {
    return mul_add(velocity, -2 * rate, mul_add(potential, -rate * rate, force));
  }
};

}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
