#pragma once

#include <functional>
#include <optional>

#include "candle/cluster/launch.hpp"
#include "candle/core/config.hpp"

namespace candle {

struct Score {
  double dice = 0;
  double hd95_mm = 0;
};

struct TestResult {
  int windows = 0;
  int heads = 0;
  Score model;
  Score sloreta;
};

struct TrainingRequest {
  Path config_file;
  Names overrides;
  std::vector<Path> datasets;  ///< windows come from each in turn
  Path out;
  /// Called now and then by the first process, with the run's metrics.jsonl.
  std::function<void(const Path& metrics)> draw_curves = [](const Path&) {};
};

/// Trains a model into `request.out`, or goes on with the run that is there. Every process of the launch must
/// call it. The first gets the scores, on the test split, of the model that had the lowest validation HD95.
std::optional<TestResult> train(const TrainingRequest& request, const Launch& launch);

}  // namespace candle
