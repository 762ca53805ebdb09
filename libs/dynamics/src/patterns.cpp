#include "candle/dynamics/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace candle {

std::vector<int> random_patches(const Neighbours& neighbours, Range patches, Range extent, Random& random) {
  std::vector<int> on_cortex;
  for (int region = 0; region < std::ssize(neighbours); ++region)
    if (!neighbours[region].empty() || neighbours.size() <= 2) on_cortex.push_back(region);
  const long size = std::max(
      1L, std::lround(random.log_uniform(extent.low, extent.high) * static_cast<double>(on_cortex.size())));
  const long count =
      std::min(size, std::lround(patches.low) + random.below(std::lround(patches.high - patches.low) + 1));

  // A region is in the frontier once for each chosen neighbour, which keeps the patches compact.
  std::vector<std::vector<int>> frontiers(count);
  for (auto& frontier : frontiers) frontier = {on_cortex[random.below(std::ssize(on_cortex))]};
  std::set<int> chosen;
  for (size_t turn = 0; std::ssize(chosen) < size && !frontiers.empty(); ++turn) {
    auto& frontier = frontiers[turn % frontiers.size()];
    const int region = frontier[random.below(std::ssize(frontier))];
    chosen.insert(region);
    frontier.insert(frontier.end(), neighbours[region].begin(), neighbours[region].end());
    for (auto& list : frontiers) std::erase_if(list, [&](int other) { return chosen.contains(other); });
    std::erase_if(frontiers, [](const auto& list) { return list.empty(); });
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace candle
