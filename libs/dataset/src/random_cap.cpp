#include "random_cap.hpp"

#include <algorithm>

#include "candle/core/matrix.hpp"
#include "candle/geometry/fitting.hpp"

namespace candle {
namespace {

/// Each next electrode is the farthest from those chosen.
std::vector<int> spread_electrodes(const Points& sensors, int count, Random& random) {
  const Point centre = fit_sphere(sensors).centre;
  const Point up = centroid(sensors) - centre;
  std::vector<int> allowed = random.permutation(static_cast<int>(sensors.size()));
  std::ranges::sort(allowed, std::greater(),
                    [&](int i) { return (sensors[i] - centre).normalized().dot(up); });
  const auto reach =
      std::lround(random.uniform(count < 32 ? 0.65 : 0.75, 1) * static_cast<double>(sensors.size()));
  allowed.resize(std::min(sensors.size(), static_cast<size_t>(std::max<long>(count, reach))));

  std::vector<int> chosen;
  Eigen::ArrayXd distance = Eigen::ArrayXd::Ones(std::ssize(allowed));
  for (Index next = random.below(distance.size());
       std::ssize(chosen) < std::min<Index>(count, distance.size()); distance.maxCoeff(&next)) {
    chosen.push_back(allowed[next]);
    for (Index i = 0; i < distance.size(); ++i)
      distance[i] = std::min(distance[i], (sensors[allowed[i]] - sensors[chosen.back()]).squaredNorm());
    distance[next] = -1;
  }
  return chosen;
}

std::vector<int> some_types(const Names& types, Random& random) {
  const auto left_out = random.below(4);  // gradiometers, magnetometers, or neither
  const bool has_both = std::ranges::contains(types, "grad") && std::ranges::contains(types, "mag");
  const bool with_eeg = random.below(3) == 0;
  std::vector<int> chosen;
  for (int channel = 0; channel < std::ssize(types); ++channel)
    if (types[channel] == "eeg" ? with_eeg : !has_both || left_out != (types[channel] == "grad" ? 0 : 1))
      chosen.push_back(channel);
  return chosen;
}

/// Scattered channels, or those around one place as under a dressing.
void lose_some(std::vector<int>& chosen, const Points& sensors, Random& random) {
  const auto lost = std::lround(random.uniform(0, 0.2) * static_cast<double>(chosen.size()));
  const Point place = sensors[chosen[random.below(std::ssize(chosen))]];
  if (random.below(3) == 0) {
    std::ranges::stable_sort(chosen, {}, [&](int i) { return (sensors[i] - place).squaredNorm(); });
    chosen.erase(chosen.begin(), chosen.begin() + lost);
    return;
  }
  for (long i = 0; i < lost; ++i) chosen.erase(chosen.begin() + random.below(std::ssize(chosen)));
}

}  // namespace

std::vector<int> random_cap(const Points& sensors, const Names& types, int count, Random& random) {
  const bool has_meg = !types.empty() && types.front() != "eeg";
  std::vector<int> chosen = has_meg ? some_types(types, random) : spread_electrodes(sensors, count, random);
  if (random.below(4) == 0) lose_some(chosen, sensors, random);
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace candle
