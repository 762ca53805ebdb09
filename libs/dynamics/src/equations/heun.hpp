// Part of equations.hpp: the stochastic Heun method.

/// What acts on a mass during one step. Both of Heun's stages share it.
struct Drive {
  Real input;  ///< the mean input plus that from other regions, per ms
  Real gain;   ///< the excitability
  Real deviation;
  Real normal;  ///< times `deviation`, it is the step's noise
};

/// `firing` is that of `state`, which the last step has already computed.
template <class Mass>
CANDLE_INLINE void heun_step(typename Mass::State& state, Real firing, const Drive& drive, float step) {
  using State = Mass::State;
  const State slope = Mass::derivative(state, firing, drive.input, drive.gain);
  state[Mass::noisy_variable] = mul_add(drive.deviation, drive.normal, state[Mass::noisy_variable]);
  State guess;
  for (size_t i = 0; i < guess.size(); ++i) guess[i] = mul_add(step, slope[i], state[i]);
  const State slope_at_guess = Mass::derivative(guess, Mass::firing(guess), drive.input, drive.gain);
  for (size_t i = 0; i < guess.size(); ++i)
    state[i] = mul_add(step / 2, slope[i] + slope_at_guess[i], state[i]);
}
