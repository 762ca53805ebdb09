#pragma once

#include <memory>

#include "candle/core/files.hpp"
#include "candle/head/problem.hpp"
#include "candle/inverse/solver.hpp"
#include "candle/signal/preprocessing.hpp"

namespace candle {

struct Checkpoint;

/// A model from candle-train.
class TrainedModel {
 public:
  /// From its file, or from the folder of its run.
  explicit TrainedModel(const Path& file);

  [[nodiscard]] const Path& file() const { return file_; }

  /// What its training data went through.
  [[nodiscard]] Preprocessing preprocessing() const;

  /// Its `model.architecture`.
  [[nodiscard]] std::string architecture() const;

  /// A model for one cap and atlas refuses another atlas. Electrodes of its cap that the problem lacks are
  /// interpolated, and named in `notes`.
  [[nodiscard]] std::unique_ptr<Solver> prepare(const Problem& problem, Names& notes) const;

 private:
  Path file_;
  std::shared_ptr<const Checkpoint> checkpoint_;
};

/// The file of a run's best model.
inline Path model_file(const Path& run) { return run / "model.safetensors"; }

/// The model that is installed with the programs.
inline Path shipped_model_file() { return installed_data() / "candle.safetensors"; }

}  // namespace candle
