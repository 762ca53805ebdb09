#pragma once

#include <map>
#include <vector>

#include "candle/dataset/conditions.hpp"
#include "candle/dataset/reader.hpp"
#include "candle/dataset/window.hpp"

namespace candle {

struct WindowOptions {
  /// As the settings have them, at `rate` Hz.
  static WindowOptions from(const Config& config, double rate, std::uint64_t seed);

  double rate = 0;  ///< Hz
  double seconds = 1;
  Range snr_db;
  std::uint64_t seed = 0;
  Scenarios scenarios = Scenarios();
  SensorNoise noise = SensorNoise();
  Mixture mismatch = Mixture(Config(), "mismatch", mistake_names);
  Conditions conditions = Conditions();
  std::vector<int> channels = {};       ///< ascending; if empty, all, or what the conditions choose
  bool factors_at_stored_rate = false;  ///< `draw_factors` may set `Window::resampler`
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

  /// The same window without its `eeg`, for a trainer that forms it on its own device. Its problem may lack
  /// the regions' names and neighbours.
  [[nodiscard]] Window draw_factors(std::int64_t index) const;

  /// A window of a chosen head and simulation, of whichever split, with no scenario added.
  [[nodiscard]] Window draw(std::int64_t index, int head, int simulation) const;

 private:
  /// The split's simulations on one connectome.
  struct Pool {
    std::vector<int> with_sources;
    std::vector<int> backgrounds;
  };

  [[nodiscard]] Window compose(std::int64_t index, std::shared_ptr<const Matrix> resampler) const;

  /// `window` comes with its head, simulation, scenario and resampler.
  [[nodiscard]] Window compose(Window window, Random& random) const;

  /// Sets the window's gain and problem, and returns which of the data set's channels it has.
  std::vector<int> place_head(Window& window, const DrawnConditions& conditions, Random& random) const;
  void add_scenario(Window& window, Random& random) const;
  [[nodiscard]] Matrix draw_noise(const Window& window, const std::vector<int>& channels,
                                  Random& random) const;

  const DatasetReader& dataset_;
  Split split_;
  WindowOptions options_;
  Range band_;
  std::shared_ptr<const Matrix> resampler_;  ///< null unless every window can do with it
  std::vector<int> heads_;
  std::map<int, Pool> pools_;
};

}  // namespace candle
