#include "candle/geometry/volume.hpp"

#include <algorithm>
#include <cmath>

namespace candle {

float Volume::interpolate(const Point& voxel) const {
  if (!holds(voxel)) return 0;
  const Eigen::Array3i low = voxel.array().cast<int>();
  const Eigen::Array3i high = (low + 1).min(size - 1);
  const Eigen::Array3f share = (voxel.array() - low.cast<double>()).cast<float>();
  const auto mix = [](float a, float b, float part) { return a + part * (b - a); };
  const auto along_i = [&](int j, int k) {
    return mix(values[offset(low[0], j, k)], values[offset(high[0], j, k)], share[0]);
  };
  const auto along_j = [&](int k) { return mix(along_i(low[1], k), along_i(high[1], k), share[1]); };
  return mix(along_j(low[2]), along_j(high[2]), share[2]);
}

std::vector<float> Volume::sorted_sample() const {
  constexpr size_t probes = 20011;  // a prime, so that they do not line up along an axis
  std::vector<float> sample(probes);
  for (size_t probe = 0; probe < probes; ++probe) sample[probe] = values[probe * values.size() / probes];
  std::ranges::sort(sample);
  return sample;
}

}  // namespace candle
