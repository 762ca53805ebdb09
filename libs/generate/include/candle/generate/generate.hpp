#pragma once

#include "candle/cluster/world.hpp"
#include "candle/core/config.hpp"

namespace candle {

struct GenerateOptions {
  std::string export_choice;  ///< of samples to write out in full; see `SampleExport`
  bool use_gpu = false;
};

/// Makes the data set that `config` describes in `folder`, or what is missing or damaged in it. Every rank
/// must call it. Returns how many heads were skipped.
int generate(const World& world, const Config& config, const Path& folder, const GenerateOptions& options);

/// Prints the size and cost of a data set, from timing one head and a short simulation on the CPU. It writes
/// nothing. Every rank must call it.
void print_estimate(const World& world, const Config& config, const GenerateOptions& options);

}  // namespace candle
