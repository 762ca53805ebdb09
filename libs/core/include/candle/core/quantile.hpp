#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace candle {

/// The value that `share` of `values`, which must not be empty, lie below.
template <class T>
T quantile(std::vector<T> values, double share) {
  const auto place = values.begin() + std::lround(share * (std::ssize(values) - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

template <class Values>
auto median(const Values& values) {
  return quantile(std::vector(values.begin(), values.end()), 0.5);
}

}  // namespace candle
