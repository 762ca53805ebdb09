#include "candle/metrics/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace candle {
namespace {

/// Interpolated between ranks, as NumPy's percentile is.
double directed_95(const std::vector<int>& from, const std::vector<int>& to, const Points& positions) {
  std::vector<double> distances;
  for (const int region : from) {
    double nearest = std::numeric_limits<double>::infinity();
    for (const int other : to)
      nearest = std::min(nearest, (positions[region] - positions[other]).squaredNorm());
    distances.push_back(std::sqrt(nearest));
  }
  std::ranges::sort(distances);
  const double rank = 0.95 * static_cast<double>(distances.size() - 1);
  const auto below = static_cast<size_t>(rank);
  return std::lerp(distances[below], distances[std::min(below + 1, distances.size() - 1)],
                   rank - std::floor(rank));
}

}  // namespace

double dice(const std::vector<int>& a, const std::vector<int>& b) {
  if (a.empty() && b.empty()) return 1;
  const auto shared =
      std::ranges::count_if(a, [&](int region) { return std::ranges::binary_search(b, region); });
  return 2 * static_cast<double>(shared) / static_cast<double>(a.size() + b.size());
}

double hausdorff_95(const std::vector<int>& a, const std::vector<int>& b, const Points& positions) {
  if (a.empty() && b.empty()) return 0;
  if (a.empty() || b.empty()) return bounding_box(positions).diagonal().norm();
  return std::max(directed_95(a, b, positions), directed_95(b, a, positions));
}

}  // namespace candle
