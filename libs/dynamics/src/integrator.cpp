#include "candle/dynamics/integrator.hpp"

#include <algorithm>
#include <cmath>

#include "candle/core/large_buffer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "integrator.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "gaussian_noise-inl.hpp"
#include "jansen_rit-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {

/// A network of masses for as many trials as a vector holds.
template <class Mass>
class Network {
 public:
  Network(const Connectome& connectome, std::span<const Trial> trials, float step)
      : connectome_(connectome),
        regions_(connectome.regions()),
        step_(step),
        noise_(noise_keys(trials).data()) {
    states_.matrix(regions_, stride).setZero();
    auto gains = states_.matrix(regions_, stride).rightCols(lanes);
    gains.setConstant(Mass::excitability(false));
    HWY_ALIGN std::array<float, lanes> mean_input{};
    HWY_ALIGN std::array<float, lanes> deviation{};
    for (size_t lane = 0; lane < trials.size(); ++lane) {
      for (const int region : trials[lane].sources)
        gains(region, static_cast<Index>(lane)) = Mass::excitability(true);
      mean_input[lane] = trials[lane].mean_input;
      deviation[lane] = std::sqrt(2 * trials[lane].noise_intensity * step);
    }
    mean_input_ = load(mean_input.data());
    deviation_ = load(deviation.data());
    for (int region = 0; region < regions_; ++region)
      store(Mass::firing(State()), firing_.data() + region * lanes);
  }

  void advance(Index step_number) {
    noise_.fill(step_number, regions_, kicks_.data());
    gather_inputs();
    for (int region = 0; region < regions_; ++region) advance_mass(region);
  }

  [[nodiscard]] HWY_INLINE Real output(int region) const { return Mass::output(load_state(region)); }

 private:
  using State = typename Mass::State;
  static constexpr int variables = std::tuple_size_v<State>;
  static constexpr Index stride = (variables + 1) * lanes;  // a region's state, then its excitability

  static std::array<std::uint64_t, lanes> noise_keys(std::span<const Trial> trials) {
    std::array<std::uint64_t, lanes> keys{};
    std::ranges::transform(trials, keys.begin(), &Trial::noise_key);
    return keys;
  }

  [[nodiscard]] HWY_INLINE State load_state(int region) const {
    State state;
    for (int i = 0; i < variables; ++i) state[i] = load(states_.data() + region * stride + i * lanes);
    return state;
  }

  HWY_INLINE void gather_inputs() {
    const float* firing = firing_.data();
    const int* source = connectome_.source.data();
    const float* weight = connectome_.weight.data();
    for (int region = 0; region < regions_; ++region) {
      std::array<Real, 4> sums = {mean_input_, 0.0F, 0.0F, 0.0F};
      int link = connectome_.row_start[region];
      const int end = connectome_.row_start[region + 1];
      for (; link + 4 <= end; link += 4)
        for (int i = 0; i < 4; ++i)
          sums[i] = mul_add(weight[link + i], load(firing + source[link + i] * lanes), sums[i]);
      for (; link < end; ++link)
        sums[0] = mul_add(weight[link], load(firing + source[link] * lanes), sums[0]);
      store((sums[0] + sums[1]) + (sums[2] + sums[3]), inputs_.data() + region * lanes);
    }
  }

  /// Both of Heun's stages share the noise and the input from other regions.
  HWY_INLINE void advance_mass(int region) {
    float* stored = states_.data() + region * stride;
    const Real gain = load(stored + variables * lanes);
    const Real input = load(inputs_.data() + region * lanes);
    State state = load_state(region);
    const State slope = Mass::derivative(state, load(firing_.data() + region * lanes), input, gain);
    state[Mass::noisy_variable] =
        mul_add(deviation_, load(kicks_.data() + region * lanes), state[Mass::noisy_variable]);

    State guess;
    for (int i = 0; i < variables; ++i) guess[i] = mul_add(step_, slope[i], state[i]);
    const State slope_at_guess = Mass::derivative(guess, Mass::firing(guess), input, gain);
    for (int i = 0; i < variables; ++i) {
      state[i] = mul_add(step_ / 2, slope[i] + slope_at_guess[i], state[i]);
      store(state[i], stored + i * lanes);
    }
    store(Mass::firing(state), firing_.data() + region * lanes);
  }

  const Connectome& connectome_;
  int regions_;
  float step_;
  GaussianNoise noise_;
  Real mean_input_;
  Real deviation_;
  LargeBuffer states_{regions_ * stride};
  LargeBuffer firing_{regions_ * lanes};
  LargeBuffer inputs_{regions_ * lanes};
  LargeBuffer kicks_{(regions_ + GaussianNoise::per_draw) * lanes};
};

void simulate_batch(const Connectome& connectome, std::span<const Trial> trials, const Schedule& schedule,
                    float* output) {
  for (Index first = 0; first < trials_per_batch; first += lanes) {
    const auto rest = trials.subspan(std::min<size_t>(first, trials.size()));
    Network<JansenRit> network(connectome, rest.first(std::min<size_t>(lanes, rest.size())), schedule.step);
    Index step = 0;
    for (Index sample = 0; sample < schedule.samples; ++sample) {
      const Index due = rest.empty() ? 0 : schedule.burn_in_steps + (sample + 1) * schedule.steps_per_sample;
      while (step < due) network.advance(step++);
      for (int region = 0; region < connectome.regions(); ++region) {
        float* target = output + (region * schedule.samples + sample) * trials_per_batch + first;
        if constexpr (lanes == trials_per_batch)
          hn::Stream(network.output(region).value, d, target);
        else
          store(network.output(region), target);
      }
    }
  }
  hwy::FlushStream();
}

std::vector<float> first_lane_of_noise(std::uint64_t key, Index step, int regions) {
  const std::array<std::uint64_t, lanes> keys = {key};
  const LargeBuffer buffer((regions + GaussianNoise::per_draw) * lanes);
  GaussianNoise(keys.data()).fill(step, regions, buffer.data());
  const auto column = buffer.matrix(regions, lanes).col(0).eval();
  return {column.begin(), column.end()};
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {

HWY_EXPORT(simulate_batch);
HWY_EXPORT(first_lane_of_noise);

void simulate(const Connectome& connectome, std::span<const Trial> trials, const Schedule& schedule,
              float* output) {
  if (trials.size() > trials_per_batch) throw std::logic_error("simulate: too many trials for one batch");
  HWY_DYNAMIC_DISPATCH(simulate_batch)(connectome, trials, schedule, output);
}

std::vector<float> driving_noise(std::uint64_t noise_key, Index step, int regions) {
  return HWY_DYNAMIC_DISPATCH(first_lane_of_noise)(noise_key, step, regions);
}

}  // namespace candle
#endif
