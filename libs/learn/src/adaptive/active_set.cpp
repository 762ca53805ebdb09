#include "adaptive/active_set.hpp"

#include <algorithm>
#include <numeric>

namespace candle::adaptive {

std::vector<int> best_overlapping_set(const Vector& probability) {
  std::vector<int> order(probability.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int region) { return probability[region]; });
  const double expected_size = probability.sum();
  // A region raises 2 shared / (chosen + sources) if its probability is more than half of that.
  double shared = 0;
  size_t count = 0;
  while (count < order.size() &&
         probability[order[count]] * (static_cast<double>(count) + expected_size) > shared)
    shared += probability[order[count++]];
  order.resize(count);
  std::ranges::sort(order);
  return order;
}

}  // namespace candle::adaptive
