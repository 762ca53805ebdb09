#include "adaptive/active_set.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace candle::adaptive {
namespace {

/// A region raises Dice, 2 shared / (chosen + sources), if its probability is more than half of it.
size_t best_overlapping_count(const Vector& probability, const std::vector<int>& likeliest) {
  const double sources = probability.sum();
  double shared = 0;
  size_t count = 0;
  while (count < likeliest.size() &&
         probability[likeliest[count]] * (static_cast<double>(count) + sources) > shared)
    shared += probability[likeliest[count++]];
  return count;
}

}  // namespace

std::vector<int> active_set(const Vector& probability, const Points& positions) {
  constexpr double apart = 30 * millimetre;
  constexpr double place_radius = 15 * millimetre;
  constexpr double least_expected_sources = 0.7;  // in a place
  constexpr size_t most_considered = 128;

  std::vector<int> likeliest(probability.size());
  std::ranges::iota(likeliest, 0);
  std::ranges::stable_sort(likeliest, std::greater(), [&](int region) { return probability[region]; });
  const size_t count = best_overlapping_count(probability, likeliest);
  std::vector<int> active(likeliest.begin(), likeliest.begin() + static_cast<Index>(count));
  for (const int region :
       std::span(likeliest).subspan(count, std::min(most_considered, likeliest.size() - count))) {
    const auto distance = [&](int other) { return (positions[other] - positions[region]).norm(); };
    if (std::ranges::any_of(active, [&](int other) { return distance(other) < apart; })) continue;
    double expected = 0;
    for (const int other : likeliest) expected += distance(other) < place_radius ? probability[other] : 0;
    if (expected > least_expected_sources) active.push_back(region);
  }
  std::ranges::sort(active);
  return active;
}

}  // namespace candle::adaptive
