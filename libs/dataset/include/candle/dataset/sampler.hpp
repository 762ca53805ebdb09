#pragma once

#include <map>
#include <vector>

#include "candle/dataset/reader.hpp"
#include "candle/dataset/sensor_noise.hpp"
#include "candle/dynamics/scenarios.hpp"
#include "candle/head/problem.hpp"

namespace candle {

/// One second or so of simulated EEG, with its cause.
struct Window {
  int head = 0;
  int simulation = 0;
  Problem problem;      ///< what a method is told
  Matrix gain;          ///< [channels, regions], average-referenced: the true one
  Matrix activity;      ///< [regions, samples], zero mean over time
  Matrix eeg;           ///< [channels, samples]: `gain` times `activity`, plus sensor noise
  Matrix sensor_noise;  ///< [channels, samples], at any scale
  std::vector<int> sources;
  Scenario scenario = Scenario::network;
  NoiseKind noise = NoiseKind::white;
  double snr_db = 0;
};

struct WindowOptions {
  /// As the settings have them, at `rate` Hz.
  static WindowOptions from(const Config& config, double rate, std::uint64_t seed);

  double rate = 0;  ///< Hz
  double seconds = 1;
  Range snr_db;
  std::uint64_t seed = 0;
  Scenarios scenarios = Scenarios();
  SensorNoise noise = SensorNoise();
};

/// Throws an InputError if the options need what the data set lacks.
void require_windows(const Catalogue& catalogue, const WindowOptions& options);

/// Pairs heads and simulations of one split at random. Window `index` is the same whoever asks, and whenever.
class WindowSampler {
 public:
  WindowSampler(const DatasetReader& dataset, Split split, WindowOptions options);

  [[nodiscard]] bool empty() const { return heads_.empty(); }
  [[nodiscard]] size_t head_count() const { return heads_.size(); }
  [[nodiscard]] Window draw(std::int64_t index) const;

  /// The same window without its `eeg`, for a trainer that forms it on its own device.
  [[nodiscard]] Window draw_factors(std::int64_t index) const;

  /// A window of a chosen head and simulation, of whichever split, with no scenario added.
  [[nodiscard]] Window draw(std::int64_t index, int head, int simulation) const;

 private:
  /// The split's simulations on one connectome.
  struct Pool {
    std::vector<int> with_sources;
    std::vector<int> backgrounds;
  };

  [[nodiscard]] Window compose(int head, int simulation, Scenario scenario, Random& random) const;
  [[nodiscard]] Matrix draw_noise(NoiseKind kind, const Points& electrodes, Index samples,
                                  Random& random) const;

  const DatasetReader& dataset_;
  Split split_;
  WindowOptions options_;
  Range band_;
  std::vector<int> heads_;
  std::map<int, Pool> pools_;
};

}  // namespace candle
