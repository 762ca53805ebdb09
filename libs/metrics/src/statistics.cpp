#include "candle/metrics/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace candle {
namespace {

/// Ranks of the absolute values, doubled so that the mean rank of a tie is a whole number.
struct SignedRanks {
  explicit SignedRanks(std::span<const double> differences) {
    std::vector<double> sorted(differences.begin(), differences.end());
    std::erase(sorted, 0.0);
    std::ranges::sort(sorted, {}, [](double value) { return std::abs(value); });
    for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
      while (end < sorted.size() && std::abs(sorted[end]) == std::abs(sorted[first])) ++end;
      has_ties = has_ties || end - first > 1;
      for (size_t index = first; index < end; ++index) {
        ranks.push_back(first + end + 1);
        (sorted[index] > 0 ? positive : negative) += ranks.back();
      }
    }
  }

  std::vector<size_t> ranks;
  size_t positive = 0;
  size_t negative = 0;
  bool has_ties = false;
};

/// The chance that ranks with random signs have a positive sum of at most `most`.
double lower_tail(const std::vector<size_t>& ranks, size_t most) {
  std::vector<double> chance(most + 1);
  chance[0] = 1;
  for (const size_t rank : ranks)
    for (size_t sum = most + 1; sum-- > 0;)
      chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
  return std::ranges::fold_left(chance, 0.0, std::plus());
}

}  // namespace

Mean mean_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::ranges::fold_left(values, 0.0, std::plus()) / count;
  if (values.size() < 2) return {.value = mean, .error = std::numeric_limits<double>::quiet_NaN()};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {.value = mean, .error = std::sqrt(squares / (count * (count - 1)))};
}

double wilcoxon_p(std::span<const double> differences) {
  const SignedRanks ranked(differences);
  if (ranked.ranks.empty()) return 1;
  const bool plain = !ranked.has_ties && ranked.ranks.size() == differences.size();
  if (differences.size() <= (plain ? 50U : 13U))
    return std::min(1.0, 2 * lower_tail(ranked.ranks, std::min(ranked.positive, ranked.negative)));
  double variance = 0;
  for (const size_t rank : ranked.ranks) variance += std::pow(rank, 2);
  const double excess = static_cast<double>(ranked.positive) - static_cast<double>(ranked.negative);
  return std::erfc(std::abs(excess) / std::sqrt(2 * variance));
}

std::vector<double> holm_corrected(const std::vector<double>& p_values) {
  std::vector<size_t> order(p_values.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](size_t index) { return p_values[index]; });
  std::vector<double> corrected(p_values.size());
  double running = 0;
  for (size_t left = order.size(); const size_t index : order)
    corrected[index] = running = std::clamp(static_cast<double>(left--) * p_values[index], running, 1.0);
  return corrected;
}

}  // namespace candle
