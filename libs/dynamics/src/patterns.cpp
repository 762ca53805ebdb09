#include "candle/dynamics/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace candle {

namespace {

std::vector<int> regions_on_cortex(const Neighbours& neighbours) {
  std::vector<int> on_cortex;
  for (int region = 0; region < std::ssize(neighbours); ++region)
    if (!neighbours[region].empty() || neighbours.size() <= 2) on_cortex.push_back(region);
  return on_cortex;
}

long draw_size(Range extent, size_t regions, Random& random) {
  return std::max(1L,
                  std::lround(random.log_uniform(extent.low, extent.high) * static_cast<double>(regions)));
}

}  // namespace

std::vector<int> random_patch(const Neighbours& neighbours, const Points& positions, Range extent,
                              Random& random) {
  const auto shape = random.below(3);
  if (shape == 0) return random_patches(neighbours, {.low = 1, .high = 1}, extent, random);
  const std::vector<int> on_cortex = regions_on_cortex(neighbours);
  const long size = draw_size(extent, on_cortex.size(), random);
  const int seed = on_cortex[random.below(std::ssize(on_cortex))];
  std::set<std::pair<double, int>> frontier = {{0, seed}};
  std::set<int> chosen;
  while (std::ssize(chosen) < size && !frontier.empty()) {
    const int region = frontier.extract(frontier.begin()).value().second;
    if (!chosen.insert(region).second) continue;
    for (const int other : neighbours[region])
      frontier.emplace(
          shape == 1 ? static_cast<double>(chosen.size()) : (positions[other] - positions[seed]).norm(),
          other);
  }
  return {chosen.begin(), chosen.end()};
}

std::vector<int> random_patches(const Neighbours& neighbours, Range patches, Range extent, Random& random) {
  const std::vector<int> on_cortex = regions_on_cortex(neighbours);
  const long size = draw_size(extent, on_cortex.size(), random);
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
