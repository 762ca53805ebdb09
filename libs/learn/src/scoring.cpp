#include "scoring.hpp"

#include <ATen/ops/zeros.h>

#include "candle/cluster/stop_signal.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/metrics/overlap.hpp"
#include "kernels/torch_threads.hpp"

namespace candle {

std::optional<Score> score(const SolverFactory& prepare, const WindowSeries& series, int windows,
                           const ProcessGroup& group, const std::string& label) {
  std::optional<Progress> progress;
  if (group.is_root()) progress.emplace(label, windows);
  // A row a window, so that the sum's order does not depend on the number of processes.
  const at::Tensor scores = at::zeros({windows, 3}, at::kDouble);
  auto rows = scores.accessor<double, 2>();
  group.agree([&] {
    share_among_threads(divide_up(windows - group.rank(), group.size()), [&](std::int64_t turn) {
      if (stop_was_requested()) return;
      const std::int64_t index = turn * group.size() + group.rank();
      const Window window = series.draw(index);
      const Estimate estimate = prepare(window.problem)->apply(window.eeg);
      rows[index][0] = dice(estimate.active, window.sources);
      rows[index][1] = hausdorff_95(estimate.active, window.sources, window.problem.position) / millimetre;
      rows[index][2] = 1;
      if (progress) progress->advance(group.size());
    });
  });
  group.sum(scores);
  if (!scores.select(1, 2).all().item<bool>()) return std::nullopt;
  const at::Tensor means = scores.mean(0);
  return Score{.dice = means[0].item<double>(), .hd95_mm = means[1].item<double>()};
}

}  // namespace candle
