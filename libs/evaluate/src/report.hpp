#pragma once

#include "summary.hpp"

namespace candle {

/// Tables and plots of every condition, and the first `pictures` samples of each experiment on the cortex.
/// `summaries` has one entry for each of `sets`.
std::string report_page(const std::vector<SampleSet>& sets, const std::vector<Summary>& summaries,
                        const std::vector<Contender>& contenders, int pictures);

}  // namespace candle
