#include "scoring.hpp"

#include <torch/types.h>

#include <optional>

#include "candle/core/log.hpp"
#include "candle/metrics/overlap.hpp"

namespace candle {

Score score(const SolverFactory& prepare, const WindowSeries& series, int windows, const ProcessGroup& group,
            const std::string& label) {
  std::optional<Progress> progress;
  if (group.is_root()) progress.emplace(label, windows);
  // A row a window, so that the sum's order does not depend on the number of processes.
  const at::Tensor scores = torch::zeros({windows, 2}, at::kDouble);
  auto rows = scores.accessor<double, 2>();
  for (int index = group.rank(); index < windows; index += group.size()) {
    const Window window = series.draw(index);
    const Estimate estimate = prepare(window.problem)->apply(window.eeg);
    rows[index][0] = dice(estimate.active, window.sources);
    rows[index][1] = hausdorff_95(estimate.active, window.sources, window.problem.position) / millimetre;
    if (progress) progress->advance(group.size());
  }
  group.sum(scores);
  const at::Tensor means = scores.mean(0);
  return {.dice = means[0].item<double>(), .hd95_mm = means[1].item<double>()};
}

}  // namespace candle
