#pragma once

#include "plan.hpp"

namespace candle {

/// What one run of simgen did. The seconds of heads, simulations and writing are summed over all workers.
struct Effort {
  int ranks = 1;
  int threads = 1;
  int heads = 0;
  int simulations = 0;
  double planning_seconds = 0;
  double head_seconds = 0;
  double simulation_seconds = 0;
  double writing_seconds = 0;
  double total_seconds = 0;
};

/// Tells the user what the finished data set holds, and writes summary.json unless the run had nothing to do
/// and there is one. Returns how many heads were skipped.
int summarise(const Path& folder, const Plan& plan, const Effort& effort);

}  // namespace candle
