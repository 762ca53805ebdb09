// Part of equations.hpp: Wendling's neural mass, which adds fast inhibitory cells to Jansen and Rit's.

struct Wendling {
  static constexpr const char* name = "wendling";

  /// Jansen and Rit's six, then the potential that the fast cells cause and its rate of change. The slow
  /// cells' effect on the fast ones is y[2] / C4, so it needs no equation of its own.
  using State = std::array<Real, 8>;
  static constexpr int noisy_variable = JansenRit::noisy_variable;

  static constexpr double g = 0.5;  // per ms
  static constexpr double fast_gain = 10;

  static constexpr float excitability(bool is_source) { return is_source ? 3.7F : 3.25F; }

  static CANDLE_INLINE Real output(const State& y) { return y[1] - y[2] - y[6]; }

  static CANDLE_INLINE Real firing(const State& y) { return JansenRit::sigmoid(output(y)); }

  static CANDLE_INLINE State derivative(const State& y, Real own_firing, Real input, Real gain) {
    constexpr double contacts = JansenRit::contacts;
    const auto slow = JansenRit::derivative({y[0], y[1], y[2], y[3], y[4], y[5]}, own_firing, input, gain);
    const Real fast_firing =
        JansenRit::sigmoid(mul_add(y[0], rounded(0.3 * contacts), y[2] * rounded(-0.1 / 0.25)));
    return {slow[0], slow[1],
            slow[2], slow[3],
            slow[4], slow[5],
            y[7],    synapse(fast_firing * rounded(fast_gain * g * 0.8 * contacts), g, y[6], y[7])};
  }
};
