// A network as a block of CUDA threads advances it: one trial a block, one region a thread. It is plain C++,
// so tests run it on the host.
#pragma once

#include "link_table.hpp"
#include "scalar.hpp"

namespace candle::scalar {

inline constexpr int warp = 32;

struct TrialDrive {
  float mean_input;
  float deviation;
  std::uint64_t noise_key;
};

/// A batch of trials, as pointers into the memory of whoever runs it.
struct BatchView {
  int regions;
  int slots;  ///< regions, rounded up to whole warps
  int history;
  float step;
  int burn_in_steps;
  int steps_per_sample;
  std::int64_t samples;
  int output_lanes;
  const int* target;
  const int* group_start;
  const LinkTable::Link* links;
  const TrialDrive* drives;
  const std::uint8_t* is_source;  ///< [trials, regions]
  float* memory;                  ///< [trials, `ThreadNetwork::floats`]
  float* output;                  ///< [regions, samples, output_lanes]
};

/// Every slot must finish a call before any slot makes its next.
template <class Mass>
struct ThreadNetwork {
  using State = Mass::State;
  static constexpr int variables = std::tuple_size_v<State>;

  /// One trial's states [variables, slots], then its firing [2 (history + 1), regions].
  static CANDLE_INLINE std::int64_t floats(const BatchView& view) {
    return variables * view.slots + std::int64_t{2} * (view.history + 1) * view.regions;
  }

  CANDLE_INLINE void start(int slot) const {
    const int region = batch.target[slot];
    if (region == batch.regions) return;
    for (int i = 0; i < variables; ++i) variable(i, slot) = 0;
    for (int row = 0; row < 2 * ring(); ++row) firing(row)[region] = Mass::firing(State());
  }

  CANDLE_INLINE void advance(int slot, int step) const {
    const int region = batch.target[slot];
    if (region == batch.regions) return;
    const TrialDrive own = batch.drives[trial];
    const float* present = firing(ring() + step % ring());
    float input = 0;
    const int end = batch.group_start[slot / warp + 1];
#ifdef __CUDA_ARCH__
#pragma unroll 8
#endif
    for (int index = batch.group_start[slot / warp] + slot % warp; index < end; index += warp) {
      const LinkTable::Link link = batch.links[index];
      input = mul_add(link.weight, present[link.offset], input);
    }

    State state;
    for (int i = 0; i < variables; ++i) state[i] = variable(i, slot);
    const float gain = Mass::excitability(batch.is_source[trial * batch.regions + region] != 0);
    heun_step<Mass>(state, present[region],
                    {input + own.mean_input, gain, own.deviation, normal(own.noise_key, region, step)},
                    batch.step);
    for (int i = 0; i < variables; ++i) variable(i, slot) = state[i];
    const int next = (step + 1) % ring();
    firing(next)[region] = firing(ring() + next)[region] = Mass::firing(state);

    const int kept = step + 1 - batch.burn_in_steps;
    if (kept > 0 && kept % batch.steps_per_sample == 0)
      batch
          .output[(region * batch.samples + kept / batch.steps_per_sample - 1) * batch.output_lanes + trial] =
          Mass::output(state);
  }

  static CANDLE_INLINE float normal(std::uint64_t key, int region, int step) {
    const auto bits = Threefry(static_cast<Word>(key), static_cast<Word>(key >> 32U))
                          .draw(region / Threefry::per_draw, static_cast<Word>(step));
    const auto pair = region % 4 < 2 ? box_muller(bits[0], bits[1]) : box_muller(bits[2], bits[3]);
    return region % 2 == 0 ? pair[0] : pair[1];
  }

  /// One row more than links reach, so that a step writes where no thread reads. The ring is stored twice, so
  /// that looking back never wraps.
  [[nodiscard]] CANDLE_INLINE int ring() const { return batch.history + 1; }
  [[nodiscard]] CANDLE_INLINE float* firing(int row) const {
    return memory + variables * batch.slots + static_cast<std::int64_t>(row) * batch.regions;
  }
  [[nodiscard]] CANDLE_INLINE float& variable(int index, int slot) const {
    return memory[index * batch.slots + slot];
  }

  BatchView batch;
  int trial;
  float* memory = batch.memory + trial * floats(batch);
};

}  // namespace candle::scalar
