#pragma once

#include <array>
#include <deque>

#include "candle/dataset/sampler.hpp"
#include "candle/learn/train.hpp"

namespace candle {

/// The windows of one split, from each data set that has any in turn.
class WindowSeries {
 public:
  void add(const DatasetReader& dataset, Split split, WindowOptions options);

  /// From now on a window's factors hold, as the true gain, the one that a method is told.
  void believe_told_gain() { told_gain_is_true_ = true; }

  [[nodiscard]] bool empty() const { return samplers_.empty(); }
  [[nodiscard]] size_t head_count() const;
  [[nodiscard]] Window draw(std::int64_t index) const { return sampler(index).draw(index); }
  [[nodiscard]] Window draw_factors(std::int64_t index) const;

 private:
  [[nodiscard]] const WindowSampler& sampler(std::int64_t index) const {
    return samplers_[index % samplers_.size()];
  }

  std::deque<WindowSampler> samplers_;
  bool told_gain_is_true_ = false;
};

/// A run's data sets, and its settings, in which the first data set has the last word on how it was made.
class TrainingData {
 public:
  explicit TrainingData(const TrainingRequest& request);
  TrainingData(const TrainingData&) = delete;
  TrainingData& operator=(const TrainingData&) = delete;

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const WindowSeries& windows(Split split) const { return series_[static_cast<int>(split)]; }
  [[nodiscard]] const Catalogue& catalogue() const { return datasets_.front().catalogue(); }

  /// A training head of the first data set.
  [[nodiscard]] HeadRecord example_head() const;

  /// Tells these data from any other.
  [[nodiscard]] std::string identity() const;

  /// Throws an InputError unless all windows have one EEG cap, one atlas and one length.
  void require_one_layout() const;

 private:
  std::deque<DatasetReader> datasets_;
  Config config_;
  std::array<WindowSeries, all_splits.size()> series_;
};

}  // namespace candle
