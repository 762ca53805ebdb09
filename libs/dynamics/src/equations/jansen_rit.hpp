// Part of equations.hpp: Jansen and Rit's neural mass, in mV and ms.

struct JansenRit {
  static constexpr const char* name = "jansen-rit";

  /// The potentials that pyramidal, excitatory and inhibitory cells cause, then their rates of change.
  using State = std::array<Real, 6>;
  static constexpr int noisy_variable = 4;

  static constexpr double a = 0.1;   // per ms
  static constexpr double b = 0.05;  // per ms
  static constexpr double inhibitory_gain = 22;
  static constexpr double contacts = 135;
  static constexpr double top_rate = 0.005;
  static constexpr double threshold = 6;
  static constexpr double steepness = 0.56 * std::numbers::log2e;
  static constexpr float at_rest = 28.7891909F;  // 2^(steepness * threshold)

  /// The excitatory gain A, in mV.
  static constexpr float excitability(bool is_source) { return is_source ? 3.5F : 3.25F; }

  static CANDLE_INLINE Real sigmoid(Real potential) {
    return rounded(top_rate) /
           (bounded_exp2(mul_add(potential, rounded(-steepness), rounded(steepness * threshold))) + 1.0F);
  }

  static CANDLE_INLINE Real output(const State& y) { return y[1] - y[2]; }

  /// The pyramidal cells' firing, per ms, which is what other regions receive.
  static CANDLE_INLINE Real firing(const State& y) { return sigmoid(output(y)); }

  static CANDLE_INLINE State derivative(const State& y, Real own_firing, Real input, Real gain) {
    // The two kinds of interneuron see C y0 and C y0 / 4, so one exponential serves both.
    const Real quarter = bounded_exp2(y[0] * rounded(-steepness * contacts / 4));
    const Real half = quarter * quarter;
    const Real excitatory = rounded(0.8 * contacts * top_rate) / mul_add(half * half, at_rest, 1.0F);
    const Real inhibitory =
        rounded(inhibitory_gain * b * contacts / 4 * top_rate) / mul_add(quarter, at_rest, 1.0F);
    const Real drive = gain * rounded(a);
    return {y[3],
            y[4],
            y[5],
            synapse(drive * own_firing, a, y[0], y[3]),
            synapse(drive * (input + excitatory), a, y[1], y[4]),
            synapse(inhibitory, b, y[2], y[5])};
  }
};
