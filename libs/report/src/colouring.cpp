#include "candle/report/source_view.hpp"

namespace candle {

std::vector<int> coloured_regions(const Estimate& estimate) {
  std::vector<int> regions = estimate.active;
  const float half = estimate.map.maxCoeff() / 2;
  for (int region = 0; region < estimate.map.size() && estimate.active.empty(); ++region)
    if (estimate.map[region] > half) regions.push_back(region);
  return regions;
}

Vector colour_shares(const Estimate& estimate) {
  const std::vector<int> regions = coloured_regions(estimate);
  const Eigen::ArrayXf strengths = estimate.map(regions);
  Vector shares = Vector::Constant(estimate.map.size(), -1);
  if (regions.empty()) return shares;
  const float span = strengths.maxCoeff() - strengths.minCoeff();
  shares(regions) = 1 - (strengths.maxCoeff() - strengths) / (span > 0 ? span : 1);
  return shares;
}

}  // namespace candle
