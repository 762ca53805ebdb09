#include "other_anatomy.hpp"

#include <algorithm>

#include "candle/head/problem_parts.hpp"

namespace candle {

void refold(Window& window, Random& random) {
  const Neighbours& neighbours = window.problem.neighbours;
  const Vector area = window.problem.area;
  const double turn = random.uniform(0.05, 0.3);
  const double size_spread = random.uniform(0, 0.3);
  // Column-major, so that a region's gain is contiguous.
  Eigen::MatrixXf before(2 * window.gain.rows(), window.gain.cols());
  before << window.gain, window.problem.gain;
  Eigen::MatrixXf after = before;
  for (Index region = 0; region < after.cols(); ++region) {
    for (const int other : neighbours[region])
      if (const auto share = static_cast<float>(turn * random.uniform(-1, 1));
          area[other] > 0)  // a head may lack a region
        after.col(region) += share * area[region] / area[other] * before.col(other);
    const auto size = static_cast<float>(std::exp(size_spread * random.uniform(-1, 1)));
    after.col(region) *= size;
    if (!window.problem.is_template) window.problem.area[region] *= size;
  }
  window.gain = after.topRows(window.gain.rows());
  if (!window.problem.is_template) window.problem.gain = after.bottomRows(window.gain.rows());
}

void coarsen_atlas(Window& window, Random& random) {
  constexpr double fewest = 68;
  const double most = 0.7 * static_cast<double>(window.gain.cols());
  if (most <= fewest) return;
  Vector uneven = window.problem.area;
  for (float& area : uneven) area *= static_cast<float>(random.log_uniform(0.5, 2));
  const RegionGroups groups = merge_regions(window.problem.neighbours, window.problem.position, uneven,
                                            static_cast<int>(random.uniform(fewest, most)));
  std::vector<int> speakers;
  std::vector<int> sources;
  const auto is_source = [&](int region) { return std::ranges::binary_search(window.sources, region); };
  // One source at least must be left.
  const int kept =
      window.sources.empty() ? no_region : window.sources[random.below(std::ssize(window.sources))];
  for (const std::vector<int>& group : groups) {
    const bool is_kept = std::ranges::contains(group, kept);
    const bool is_active = is_kept || 2 * std::ranges::count_if(group, is_source) >= std::ssize(group);
    if (is_active) sources.push_back(static_cast<int>(speakers.size()));
    speakers.push_back(*std::ranges::find(group, is_active, is_source));
  }
  window.sources = std::move(sources);
  window.activity = window.activity(speakers, Eigen::placeholders::all).eval();
  window.gain = merged_gain(window.gain, groups);
  window.problem = with_merged_regions(std::move(window.problem), groups);
}

}  // namespace candle
