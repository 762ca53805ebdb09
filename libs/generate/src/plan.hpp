#pragma once

#include "cohort.hpp"
#include "simulations.hpp"

namespace candle {

/// Everything that a configuration decides. Making it reads and checks every input, and writes nothing.
struct Plan {
  explicit Plan(const Config& config);

  [[nodiscard]] Index node_steps() const {
    return std::ssize(catalogue.simulations) * simulations.node_steps_per_run();
  }

  Cohort cohort;
  Simulations simulations;
  Catalogue catalogue;
};

}  // namespace candle
