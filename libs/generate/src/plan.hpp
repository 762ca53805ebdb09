#pragma once

#include "candle/cluster/world.hpp"
#include "cohort.hpp"
#include "connectomes.hpp"
#include "simulations.hpp"

namespace candle {

/// Everything that a configuration decides.
struct Plan {
  /// Reads and checks every input, and writes nothing. Every rank must call it.
  static std::unique_ptr<const Plan> make(const World& world, const Config& config);

  [[nodiscard]] Index node_steps() const {
    return std::ssize(catalogue.simulations) * simulations.node_steps_per_run();
  }

  /// Skipped if the subject or its own connectome is at fault.
  [[nodiscard]] HeadRecord compute_head(int head) const;

  /// Divides simulations into batches, each of one connectome.
  [[nodiscard]] std::vector<std::vector<int>> batches(std::vector<int> indices) const;

  Cohort cohort;
  Catalogue catalogue;
  Connectomes connectomes;
  Simulations simulations;

 private:
  explicit Plan(const Config& config);
  void list_runs();
};

}  // namespace candle
