#pragma once

#include <array>
#include <vector>

#include "candle/dataset/layout.hpp"

namespace candle {

using SplitFractions = std::array<double, 3>;

SplitFractions split_fractions(const Config& config);

/// A sequence in which every stretch from the start is as near to `fractions` as can be. It opens with one of
/// each split that is wanted at all, so that even three items give a usable data set.
std::vector<Split> interleaved_splits(size_t count, const SplitFractions& fractions);

/// Sets the split of every head and simulation, and chooses the held-out patterns. Heads made from one
/// subject stay together, unless there is only one subject. Each pattern's runs are spread over the splits;
/// all runs of a held-out cluster of patterns go to the test. Each split's runs are then dealt to its heads'
/// connectomes.
void assign_splits(Catalogue& catalogue);

}  // namespace candle
