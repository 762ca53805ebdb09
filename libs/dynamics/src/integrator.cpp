#include "candle/dynamics/integrator.hpp"

#include <algorithm>

#include "candle/core/large_buffer.hpp"
#include "link_table.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "integrator.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {

constexpr int sums_at_once = 8;
constexpr int regions_at_once = 32;  // their noise stays in the first-level cache

Threefry generator_for(std::span<const Trial> trials) {
  HWY_ALIGN std::array<std::uint32_t, lanes> low{};
  HWY_ALIGN std::array<std::uint32_t, lanes> high{};
  for (size_t lane = 0; lane < trials.size(); ++lane) {
    low[lane] = static_cast<std::uint32_t>(trials[lane].noise_key);
    high[lane] = static_cast<std::uint32_t>(trials[lane].noise_key >> 32U);
  }
  return {hn::Load(words, low.data()), hn::Load(words, high.data())};
}

/// Fills [regions, lanes] for the regions from `start` on, with `regions` rounded up to a multiple of
/// `Threefry::per_draw`.
HWY_NOINLINE void fill_noise(const Threefry generator, Index step, int start, int regions, float* noise) {
  for (int first = 0; first < regions; first += Threefry::per_draw) {
    const auto bits = generator.draw((start + first) / Threefry::per_draw, static_cast<std::uint32_t>(step));
    for (int i = 0; i < Threefry::per_draw; ++i) store(from_bits(bits[i]), noise + (first + i) * lanes);
  }
  // A loop of its own is short enough for the processor to overlap several turns.
  for (float* pair = noise; pair < noise + regions * lanes; pair += 2 * lanes) {
    const auto normals = box_muller(bits_of(load(pair)), bits_of(load(pair + lanes)));
    store(normals[0], pair);
    store(normals[1], pair + lanes);
  }
}

HWY_NOINLINE void gather_inputs(const LinkTable& table, const float* firing, Real mean_input, float* inputs) {
  const LinkTable::Link* link = table.links.data();
  for (size_t group = 0; group + 1 < table.group_start.size(); ++group) {
    std::array<Real, sums_at_once> sums;
    for (Real& sum : sums) sum = 0.0F;  // the larger mean input comes last, so that it rounds only once
    for (const auto* end = table.links.data() + table.group_start[group + 1]; link != end;
         link += sums_at_once)
      for (int i = 0; i < sums_at_once; ++i)
        sums[i] = mul_add(link[i].weight, load(firing + link[i].offset), sums[i]);
    for (int i = 0; i < sums_at_once; ++i)
      store(sums[i] + mean_input, inputs + table.target[group * sums_at_once + i] * lanes);
  }
}

/// A network of masses for as many trials as a vector holds.
template <class Mass>
class Network {
 public:
  static void run(const Connectome& connectome, std::span<const Trial> trials, const Schedule& schedule,
                  float* output) {
    Network network(connectome, trials, schedule.step);
    Index step = 0;
    for (Index sample = 0; sample < schedule.samples; ++sample) {
      const Index due =
          trials.empty() ? 0 : schedule.burn_in_steps + (sample + 1) * schedule.steps_per_sample;
      while (step < due) network.advance(step++);
      for (int region = 0; region < connectome.regions(); ++region) {
        const Real value = Mass::output(load_state(network.states_.data() + region * stride));
        float* target = output + (region * schedule.samples + sample) * trials_per_batch;
        if constexpr (lanes == trials_per_batch)
          hn::Stream(value.value, floats, target);
        else
          store(value, target);
      }
    }
    hwy::FlushStream();
  }

 private:
  using State = Mass::State;
  static constexpr int variables = std::tuple_size_v<State>;
  static constexpr Index stride = (variables + 1) * lanes;  // a region's state, then its excitability

  Network(const Connectome& connectome, std::span<const Trial> trials, float step)
      : noise_(generator_for(trials)),
        table_(connectome, sums_at_once, lanes),
        regions_(connectome.regions()),
        step_(step) {
    states_.matrix(regions_, stride).setZero();
    auto gains = states_.matrix(regions_, stride).rightCols(lanes);
    gains.setConstant(Mass::excitability(false));
    HWY_ALIGN std::array<float, lanes> mean_input{};
    HWY_ALIGN std::array<float, lanes> deviation{};
    for (size_t lane = 0; lane < trials.size(); ++lane) {
      for (const int region : trials[lane].sources)
        gains(region, static_cast<Index>(lane)) = Mass::excitability(true);
      mean_input[lane] = trials[lane].mean_input;
      deviation[lane] = trials[lane].deviation(step);
    }
    mean_input_ = load(mean_input.data());
    deviation_ = load(deviation.data());
    for (Index i = 0; i < 2 * table_.history * regions_; ++i)
      store(Mass::firing(State()), firing_.data() + i * lanes);
  }

  static HWY_INLINE State load_state(const float* stored) {
    State state;
    for (int i = 0; i < variables; ++i) state[i] = load(stored + i * lanes);
    return state;
  }

  /// Past firing is a ring that is stored twice, so that looking back from its second copy never wraps.
  [[nodiscard]] float* firing_at(Index step) const {
    return firing_.data() + (table_.history + step % table_.history) * regions_ * lanes;
  }

  void advance(Index step) {
    gather_inputs(table_, firing_at(step), mean_input_, inputs_.data());
    float* next = firing_at(step + 1);
    for (int first = 0; first < regions_; first += regions_at_once) {
      const int count = std::min(regions_at_once, regions_ - first);
      fill_noise(noise_, step, first, count, kicks_.data());
      advance_masses(first, count, firing_at(step) + first * lanes, next + first * lanes);
    }
    if (table_.history > 1) std::copy_n(next, regions_ * lanes, next - table_.history * regions_ * lanes);
  }

  HWY_NOINLINE void advance_masses(Index first, Index regions, const float* firing, float* next_firing) {
    // Stores through a float pointer could change members, which would then be read again for every region.
    float* const states = states_.data() + first * stride;
    const float* const inputs = inputs_.data() + first * lanes;
    const float* const kicks = kicks_.data();
    const Real deviation = deviation_;
    const float step = step_;
    for (Index region = 0; region < regions; ++region) {
      float* stored = states + region * stride;
      State state = load_state(stored);
      heun_step<Mass>(state, load(firing + region * lanes),
                      {.input = load(inputs + region * lanes),
                       .gain = load(stored + variables * lanes),
                       .deviation = deviation,
                       .normal = load(kicks + region * lanes)},
                      step);
      for (int i = 0; i < variables; ++i) store(state[i], stored + i * lanes);
    }
    // Apart, the two chains of operations are short enough for the processor to overlap several turns.
    for (Index region = 0; region < regions; ++region)
      store(Mass::firing(load_state(states + region * stride)), next_firing + region * lanes);
  }

  Threefry noise_;
  Real mean_input_;
  Real deviation_;
  LinkTable table_;
  int regions_;
  float step_;
  LargeBuffer states_{regions_ * stride};
  LargeBuffer firing_{2 * lanes * table_.history * regions_};
  LargeBuffer inputs_{(regions_ + 1) * lanes};
  LargeBuffer kicks_{regions_at_once * lanes};
};

void simulate_batch(const Connectome& connectome, std::span<const Trial> trials, const Schedule& schedule,
                    float* output) {
  for (Index first = 0; first < trials_per_batch; first += lanes) {
    const auto rest = trials.subspan(std::min<size_t>(first, trials.size()));
    Masses::run<Network>(schedule.mass, connectome, rest.first(std::min<size_t>(lanes, rest.size())),
                         schedule, output + first);
  }
}

std::vector<float> first_lane_of_noise(std::uint64_t key, Index step, int regions) {
  const std::array<Trial, 1> trial = {{{.sources = {}, .noise_key = key}}};
  const LargeBuffer buffer((regions + Threefry::per_draw) * lanes);
  fill_noise(generator_for(trial), step, 0, regions, buffer.data());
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

Names mass_names() { return HWY_STATIC_DISPATCH(Masses)::names(); }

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
