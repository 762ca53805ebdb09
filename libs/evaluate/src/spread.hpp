#pragma once

#include "candle/cluster/world.hpp"
#include "sample.hpp"

namespace candle {

/// Of the samples that could be read, in their order.
struct Outcomes {
  std::vector<Labels> labels;
  Eigen::ArrayXXd values;  ///< a column a sample
  Names skipped;           ///< why the others could not
};

/// Has `compute` fill `width` values, missing at first, for each sample, across all ranks and threads. Every
/// rank gets the whole result. A real sample that cannot be read is skipped, unless none can.
Outcomes for_each_sample(const World& world, const SampleSet& set, const std::string& task, Index width,
                         const std::function<void(const Sample&, std::span<double>)>& compute);

/// Empty, with the reason added to `skipped`, if a real sample cannot be read.
std::optional<Sample> load_or_skip(const SampleSet& set, int index, Names& skipped);

}  // namespace candle
