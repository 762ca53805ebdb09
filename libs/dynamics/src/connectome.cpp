#include "candle/dynamics/connectome.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "candle/core/random.hpp"

namespace candle {

Connectome::Connectome(const Matrix& weights, double row_sum, const Matrix& delays) : row_start{0} {
  for (int to = 0; to < weights.rows(); ++to) {
    double total = 0;
    for (int from = 0; from < weights.cols(); ++from) {
      if (from == to || weights(to, from) <= 0) continue;
      source.push_back(from);
      weight.push_back(weights(to, from));
      delay.push_back(delays.size() == 0 ? 0 : static_cast<int>(std::lrint(delays(to, from))));
      total += weight.back();
    }
    if (row_sum > 0)
      for (size_t link = row_start.back(); link < weight.size(); ++link)
        weight[link] = static_cast<float>(weight[link] * row_sum / total);
    row_start.push_back(static_cast<int>(source.size()));
  }
}

Matrix distance_rule_weights(const Points& positions, std::uint64_t seed) {
  constexpr double length_constant = 10 * millimetre;
  const auto count = static_cast<int>(positions.size());
  const int links_started = std::min(std::clamp(count / 45, 6, 22), count - 1);
  Matrix weights = Matrix::Zero(count, count);
  for (int region = 0; region < count; ++region) {
    // Ranking by log-chance plus Gumbel noise draws without replacement.
    Random random(seed, Purpose::connectome, {region});
    std::vector<std::pair<double, int>> ranked;
    for (int other = 0; other < count; ++other)
      if (other != region)
        ranked.emplace_back((positions[other] - positions[region]).norm() / length_constant +
                                std::log(-std::log(random.uniform())),
                            other);
    std::ranges::partial_sort(ranked, ranked.begin() + links_started);
    for (int link = 0; link < links_started; ++link) {
      const int other = ranked[link].second;
      weights(region, other) = weights(other, region) = static_cast<float>(random.uniform(0.3, 0.7));
    }
  }
  return weights;
}

Matrix weights_of_regions(const Matrix& weights, const Names& regions, const Path& source) {
  std::vector<Index> nodes;
  for (const std::string& name : regions)
    if (const auto node = parse_number(name);
        node && *node >= 0 && *node < static_cast<double>(weights.rows()))
      nodes.push_back(static_cast<Index>(*node));
  if (std::set(nodes.begin(), nodes.end()).size() == regions.size()) return weights(nodes, nodes);
  if (weights.rows() != std::ssize(regions))
    throw InputError(source, "has {} nodes, but the atlas has {} regions", weights.rows(), regions.size());
  return weights;
}

}  // namespace candle
