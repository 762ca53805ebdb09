#pragma once

#include "candle/cluster/world.hpp"
#include "cohort.hpp"

namespace candle {

/// The patterns that the `sources` settings ask for: from maps or at random, then those without a source.
/// Every rank must call it; they share the reading of map files.
std::vector<Pattern> make_patterns(const World& world, const Config& config, const Cohort::Anatomy& anatomy);

}  // namespace candle
