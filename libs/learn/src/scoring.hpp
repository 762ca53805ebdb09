#pragma once

#include <functional>
#include <memory>

#include "candle/inverse/solver.hpp"
#include "candle/learn/train.hpp"
#include "process_group.hpp"
#include "training_data.hpp"

namespace candle {

using SolverFactory = std::function<std::unique_ptr<Solver>(const Problem&)>;

/// A method's mean scores on the series' first `windows` windows, or none if a stop signal came first. The
/// processes and their threads share them out, and each counts once.
std::optional<Score> score(const SolverFactory& prepare, const WindowSeries& series, int windows,
                           const ProcessGroup& group, const std::string& label);

}  // namespace candle
