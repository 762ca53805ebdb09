#include "candle/geometry/merge_regions.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace candle {

RegionGroups merge_regions(const Neighbours& neighbours, const Points& position, const Vector& area,
                           int count) {
  RegionGroups groups(neighbours.size());
  std::vector<int> owner(groups.size());
  Points centre = position;
  Eigen::VectorXd size = area.cast<double>();
  using Entry = std::pair<double, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> smallest;
  for (int region = 0; region < std::ssize(groups); ++region) {
    owner[region] = region;
    if (!(size[region] > 0)) continue;
    groups[region] = {region};
    smallest.emplace(size[region], region);
  }
  for (auto left = std::ssize(smallest); left > count && !smallest.empty();) {
    const auto [size_then, from] = smallest.top();
    smallest.pop();
    if (groups[from].empty() || size_then < size[from]) continue;
    Entry best(std::numeric_limits<double>::max(), from);
    for (const int member : groups[from])
      for (const int touching : neighbours[member])
        if (const int other = owner[touching]; other != from && !groups[other].empty())
          best = std::min(best, Entry(size[other] * (centre[other] - centre[from]).norm(), other));
    const int to = best.second;
    if (to == from) continue;
    centre[to] = (size[to] * centre[to] + size[from] * centre[from]) / (size[to] + size[from]);
    size[to] += size[from];
    for (const int member : std::exchange(groups[from], {})) {
      owner[member] = to;
      groups[to].push_back(member);
    }
    smallest.emplace(size[to], to);
    --left;
  }
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  return groups;
}

}  // namespace candle
