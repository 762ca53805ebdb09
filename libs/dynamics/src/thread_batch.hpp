#pragma once

#include "candle/dynamics/integrator.hpp"
#include "thread_network.hpp"

namespace candle::scalar {

/// What a BatchView reads, on the host.
struct BatchInputs {
  BatchInputs(const Connectome& connectome, std::span<const Trial> trials, const Schedule& schedule)
      : table(connectome, warp, 1), is_source(trials.size() * connectome.regions()) {
    for (const Trial& trial : trials) {
      for (const int region : trial.sources) is_source[drives.size() * connectome.regions() + region] = 1;
      drives.push_back({trial.mean_input, trial.deviation(schedule.step), trial.noise_key});
    }
    view.regions = connectome.regions();
    view.slots = static_cast<int>(table.target.size());
    view.history = table.history;
    view.step = schedule.step;
    view.burn_in_steps = static_cast<int>(schedule.burn_in_steps);
    view.steps_per_sample = static_cast<int>(schedule.steps_per_sample);
    view.samples = schedule.samples;
    view.output_lanes = trials_per_batch;
  }

  /// `memory.copy(vector)` and `memory.floats(count)` give pointers that whoever runs the batch can follow.
  template <class Mass, class Memory>
  BatchView place_in(Memory& memory) const {
    BatchView placed = view;
    placed.target = memory.copy(table.target);
    placed.group_start = memory.copy(table.group_start);
    placed.links = memory.copy(table.links);
    placed.drives = memory.copy(drives);
    placed.is_source = memory.copy(is_source);
    placed.memory = memory.floats(drives.size() * ThreadNetwork<Mass>::floats(view));
    placed.output = memory.floats(output_size());
    return placed;
  }

  [[nodiscard]] size_t output_size() const { return view.regions * view.samples * view.output_lanes; }

  LinkTable table;
  std::vector<TrialDrive> drives;
  std::vector<std::uint8_t> is_source;
  BatchView view{};
};

}  // namespace candle::scalar
