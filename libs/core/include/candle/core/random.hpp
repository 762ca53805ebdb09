#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace candle {

/// What a stream of random numbers is for. Stored data depend on these values: only append.
enum class Purpose : std::uint8_t {
  head_shape,
  cap_placement,
  source_pattern,
  connectome,
  neural_noise,
  split,
  window,
  sensor_noise,
  test,
  map_clusters,
  window_conditions,
  dropout
};

/// SplitMix64 addressed by identity: what is drawn depends on the seed, the purpose and the indices, never
/// on which rank or thread asks.
class Random {
 public:
  Random(std::uint64_t seed, Purpose purpose, std::initializer_list<std::int64_t> identity = {})
      : counter_(mix(mix(seed + increment) + static_cast<std::uint64_t>(purpose))) {
    for (const std::int64_t index : identity) counter_ = mix(counter_ + increment + index);
  }

  std::uint64_t bits() { return mix(counter_ += increment); }

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53;
  }

  double log_uniform(double low, double high) { return std::exp(uniform(std::log(low), std::log(high))); }

  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(bits() % count); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(uniform(0, 2 * std::numbers::pi));
  }

  std::vector<int> permutation(int count) {
    std::vector<int> order(count);
    std::ranges::iota(order, 0);
    for (int last = count - 1; last > 0; --last) std::swap(order[last], order[below(last + 1)]);
    return order;
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t word) {
    word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27U)) * 0x94d049bb133111eb;
    return word ^ (word >> 31U);
  }

  std::uint64_t counter_;
};

}  // namespace candle
