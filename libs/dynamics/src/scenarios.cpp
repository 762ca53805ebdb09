#include "candle/dynamics/scenarios.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace candle {
namespace {

/// Of the time in seconds, with a peak of about 1.
using Waveform = std::function<double(double)>;

double bump(double time, double width) { return std::exp(-time * time / (2 * width * width)); }

/// A spike, then a slow wave of the other sign.
Waveform spike_and_wave(double peak_time, Range width_ms, Random& random) {
  const double width = random.uniform(width_ms.low / 1000, width_ms.high / 1000);
  const double wave_width = random.uniform(0.03, 0.07);
  const double wave = random.uniform(0, 0.6);
  return [=](double time) {
    return bump(time - peak_time, width) -
           wave * bump(time - peak_time - 2 * width - 2 * wave_width, wave_width);
  };
}

/// Deflections of alternating sign, each later one slower.
Waveform evoked_response(double onset, Random& random) {
  const double period = random.log_uniform(0.04, 0.2);
  const double decay = random.uniform(0.3, 0.8);
  return [=](double time) {
    double sum = 0;
    for (int k = 0; k < 3; ++k)
      sum += std::pow(-decay, k) * bump(time - onset - period * k * (k + 3) / 8, period * (k + 2) / 16);
    return sum;
  };
}

/// A rhythm of 2.5 to 25 Hz that drifts and grows, sharpened by its harmonics.
Waveform seizure_rhythm(double seconds, Random& random) {
  const double frequency = random.log_uniform(2.5, 25);
  const double drift = random.uniform(-0.15, 0.05) / seconds;
  const double phase = random.uniform();
  const double sharpness = random.uniform(0, 0.6);
  const double start = random.uniform(0.3, 1);
  return [=](double time) {
    const double angle = 2 * std::numbers::pi * (phase + frequency * time * (1 + drift * time / 2));
    double sum = 0;
    for (int k = 0; k < 3; ++k) sum += std::pow(sharpness, k) * std::cos((k + 1) * angle);
    return std::lerp(start, 1, time / seconds) * sum / (1 + sharpness + sharpness * sharpness);
  };
}

Waveform draw_waveform(Scenario scenario, double seconds, Range spike_width, Random& random) {
  if (scenario == Scenario::seizure) return seizure_rhythm(seconds, random);
  const double time = seconds * random.uniform(0.1, scenario == Scenario::discharge ? 0.9 : 0.6);
  return scenario == Scenario::evoked ? evoked_response(time, random)
                                      : spike_and_wave(time, spike_width, random);
}

/// The parts of a sorted set of regions that do not touch each other.
std::vector<std::vector<int>> separate_patches(std::vector<int> regions, const Neighbours& neighbours) {
  std::vector<std::vector<int>> patches;
  while (!regions.empty()) {
    std::vector<int> patch = {regions.back()};
    regions.pop_back();
    for (size_t next = 0; next < patch.size(); ++next)
      for (const int other : neighbours[patch[next]])
        if (std::erase(regions, other) > 0) patch.push_back(other);
    patches.push_back(std::move(patch));
  }
  return patches;
}

std::vector<int> draw_regions(const Scenarios& settings, const Neighbours& neighbours,
                              const Points& positions, Random& random) {
  const Range patches = settings.patches;
  if (!settings.extent_of_each) return random_patches(neighbours, patches, settings.extent, random);
  std::set<int> regions;
  for (auto left = std::lround(patches.low) + random.below(std::lround(patches.high - patches.low) + 1);
       left > 0; --left) {
    Range extent = settings.extent;
    if (random.uniform() < settings.uniform_extent)
      extent.low = extent.high = random.uniform(extent.low, extent.high);
    for (const int region : random_patch(neighbours, positions, extent, random)) regions.insert(region);
  }
  return {regions.begin(), regions.end()};
}

}  // namespace

Scenarios::Scenarios(const Config& config)
    : mixture(config, "scenarios", scenario_names),
      patches(config.interval("scenarios.patches", {.low = 1, .high = 100})),
      extent(config.interval("scenarios.extent", {.low = 1e-4, .high = 0.5})),
      extent_of_each(config.flag("scenarios.extent_of_each")),
      uniform_extent(config.number("scenarios.uniform_extent", {.low = 0, .high = 1})),
      together(config.number("scenarios.together", {.low = 0, .high = 1})),
      uneven(config.number("scenarios.uneven", {.low = 0, .high = 1})),
      spike_width(config.interval("scenarios.spike_ms", {.low = 1, .high = 200})),
      amplitude(config.interval("scenarios.amplitude", {.low = 0.01, .high = 1000})),
      speed(config.interval("scenarios.speed", {.low = 0.01, .high = 100})) {}

std::vector<int> Scenarios::add_sources(Scenario scenario, const Neighbours& neighbours,
                                        const Points& positions, double rate, Random& random,
                                        Matrix& activity) const {
  if (scenario == Scenario::network || scenario == Scenario::none) return {};
  std::vector<int> sources = draw_regions(*this, neighbours, positions, random);
  const bool share_course = together > 0 && random.uniform() < together;
  const double spread = uneven > 0 && random.uniform() < uneven ? random.uniform() : 0;
  const double seconds = static_cast<double>(activity.cols()) / rate;
  const bool travels = scenario == Scenario::propagation;

  const Point& origin = positions[sources[random.below(std::ssize(sources))]];
  double farthest = 0;
  for (const int region : sources) farthest = std::max(farthest, (positions[region] - origin).norm());
  // The wave is quickened if it would otherwise reach a source after the window's end.
  const double pace = std::max(random.log_uniform(speed.low, speed.high), farthest / (0.3 * seconds));

  Waveform waveform;
  double peak = 0;
  for (const std::vector<int>& patch : separate_patches(sources, neighbours)) {
    const bool is_first = !waveform;
    if (is_first || !(travels || share_course))
      waveform = draw_waveform(scenario, seconds, spike_width, random);
    if (is_first || !travels) {
      peak = random.uniform(amplitude.low, amplitude.high);
      if (random.below(2) == 0) peak = -peak;
    }
    for (const int region : patch) {
      double lag = travels ? (positions[region] - origin).norm() / pace : 0;
      double height = peak;
      if (spread > 0) {
        lag += spread * random.uniform(-0.01, 0.01);
        height *= 1 + spread * random.uniform(-0.7, 0.7);
      }
      for (Index t = 0; t < activity.cols(); ++t)
        activity(region, t) += static_cast<float>(height * waveform(static_cast<double>(t) / rate - lag));
    }
  }
  return sources;
}

}  // namespace candle
