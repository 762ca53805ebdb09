#include "candle/inverse/solver.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "candle/core/sum_of_squares.hpp"

namespace candle {

std::vector<int> above_otsu_threshold(const Vector& values) {
  Eigen::VectorXd sorted = values.cast<double>();
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(sorted.size());
  const double mean = sorted.mean();
  double threshold = sorted.maxCoeff();
  double best = 0;
  double lower_sum = 0;
  for (Index lower = 1; lower < sorted.size(); ++lower) {
    lower_sum += sorted[lower - 1] - mean;
    const double between =
        lower_sum * lower_sum / (static_cast<double>(lower) * (count - static_cast<double>(lower)));
    if (between > best && sorted[lower] > sorted[lower - 1]) {
      best = between;
      threshold = sorted[lower - 1];
    }
  }
  std::vector<int> above;
  for (int index = 0; index < values.size(); ++index)
    if (values[index] > threshold) above.push_back(index);
  return above;
}

Estimate pool_over_time(Matrix activity) {
  Vector map = (sum_of_squares(activity) / static_cast<double>(activity.cols())).cwiseSqrt().cast<float>();
  if (!map.allFinite()) throw std::runtime_error("the estimate is not finite");
  std::vector<int> active = above_otsu_threshold(map);
  return {.activity = std::move(activity),
          .map = std::move(map),
          .active = std::move(active),
          .probability = std::nullopt};
}

}  // namespace candle
