#pragma once

#include <limits>
#include <optional>

#include "candle/core/files.hpp"
#include "candle/core/log.hpp"
#include "checkpoint.hpp"
#include "metrics_log.hpp"
#include "optimiser.hpp"

namespace candle {

/// How far a run has come. Windows are drawn by step number, so this is its place in the data too.
struct RunState {
  int step = 0;
  double best_hd95_mm = std::numeric_limits<double>::max();
  bool owes_validation = false;  ///< of the last step
};

/// A run's files: the best model, the state to resume from, the metrics and their curves. Every process reads
/// them; only the first writes, and on the others the writing functions do nothing.
class RunFolder {
 public:
  /// `data_identity` tells this run's data set from any other. `draw` makes the curves of a metrics file.
  RunFolder(Path folder, std::string data_identity, bool writes, std::function<void(const Path&)> draw);

  /// Loads the weights and the optimiser's moments of the run in the folder, if there is one. A run of other
  /// settings or data is an InputError, and stays as it is.
  RunState resume(const Checkpoint& checkpoint, Optimiser& optimiser);

  /// Also redraws the curves, now and then.
  void log(const MetricsLog::Row& row);
  void draw_curves();
  void save_best(const Checkpoint& checkpoint, int step) const;
  void save_state(const Checkpoint& checkpoint, const Optimiser& optimiser, const RunState& state) const;

  [[nodiscard]] const Path& path() const { return folder_; }

 private:
  [[nodiscard]] Path state_file() const { return folder_ / "state.safetensors"; }
  [[nodiscard]] Path metrics_file() const { return folder_ / "metrics.jsonl"; }

  Path folder_;
  std::string data_identity_;
  std::function<void(const Path&)> draw_;
  std::optional<FolderLock> lock_;
  std::optional<MetricsLog> metrics_;
  Stopwatch clock_;
  double next_drawing_ = 0;
};

}  // namespace candle
