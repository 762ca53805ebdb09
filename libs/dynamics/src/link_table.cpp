#include "link_table.hpp"

#include <algorithm>
#include <numeric>

#include "candle/core/threads.hpp"
#include "candle/dynamics/connectome.hpp"

namespace candle {

LinkTable::LinkTable(const Connectome& connectome, int width, int values_per_region) : group_start{0} {
  const int regions = connectome.regions();
  const auto inputs = [&](int region) {
    return region == regions ? 0 : connectome.row_start[region + 1] - connectome.row_start[region];
  };
  target.resize(regions);
  std::ranges::iota(target, 0);
  // Regions close in number share sources, so sorting only among them keeps those in the first-level cache.
  const int stretch = 16 * width;
  for (int first = 0; first < regions; first += stretch)
    std::ranges::stable_sort(target.begin() + first, target.begin() + std::min(first + stretch, regions),
                             std::greater(), inputs);
  target.resize(divide_up(regions, width) * width, regions);

  for (size_t first = 0; first < target.size(); first += width) {
    links.resize(links.size() + inputs(target[first]) * width);
    for (int member = 0; member < width; ++member) {
      const int region = target[first + member];
      for (int input = 0; input < inputs(region); ++input) {
        const int link = connectome.row_start[region] + input;
        history = std::max(history, connectome.delay[link] + 1);
        links[group_start.back() + input * width + member] = {
            .offset = (connectome.source[link] - connectome.delay[link] * regions) * values_per_region,
            .weight = connectome.weight[link]};
      }
    }
    group_start.push_back(static_cast<int>(links.size()));
  }
}

}  // namespace candle
