#pragma once

#include "candle/cluster/world.hpp"
#include "candle/core/config.hpp"

namespace candle {

/// Makes the data set that `config` describes in `folder`, or what is missing or damaged in it. Every rank
/// must call it. Returns how many heads were skipped.
int generate(const World& world, const Config& config, const Path& folder);

/// Prints the size and cost of a data set, from timing one head and a short simulation. Writes nothing.
void print_estimate(const Config& config);

}  // namespace candle
