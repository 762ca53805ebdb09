#pragma once

#include <functional>
#include <memory>

#include "candle/dataset/sampler.hpp"
#include "candle/inverse/solver.hpp"
#include "candle/learn/train.hpp"
#include "process_group.hpp"

namespace candle {

using SolverFactory = std::function<std::unique_ptr<Solver>(const Matrix& gain)>;

/// A method's mean scores on the sampler's first `windows` windows. The processes share them out, and each
/// counts once.
Score score(const SolverFactory& prepare, const WindowSampler& sampler, int windows,
            const ProcessGroup& group, const std::string& label);

}  // namespace candle
