#pragma once

#include <vector>

#include "candle/dataset/reader.hpp"

namespace candle {

/// One second or so of simulated EEG, with its cause.
struct Window {
  int head = 0;
  int simulation = 0;
  Matrix gain;      ///< [channels, regions], average-referenced
  Points position;  ///< of the regions in this head
  Matrix activity;  ///< [regions, samples], zero mean over time
  Matrix eeg;       ///< [channels, samples]: `gain` times `activity`, plus sensor noise
  std::vector<int> sources;
};

struct WindowOptions {
  double rate = 0;  ///< Hz
  double seconds = 1;
  Range snr_db;
  std::uint64_t seed = 0;
};

/// Pairs heads and simulations of one split at random. Window `index` is the same whoever asks, and whenever.
class WindowSampler {
 public:
  WindowSampler(const DatasetReader& dataset, Split split, const WindowOptions& options);

  [[nodiscard]] bool empty() const { return heads_.empty() || simulations_.empty(); }
  [[nodiscard]] size_t head_count() const { return heads_.size(); }
  [[nodiscard]] Window draw(std::int64_t index) const;

 private:
  [[nodiscard]] Matrix draw_activity(int simulation, Random& random) const;
  [[nodiscard]] Matrix draw_noise(Index channels, Index samples, Random& random) const;

  const DatasetReader& dataset_;
  Split split_;
  WindowOptions options_;
  Range band_;
  std::vector<int> heads_;
  std::vector<int> simulations_;
};

}  // namespace candle
