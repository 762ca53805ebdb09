#pragma once

#include <memory>

#include "candle/head/head.hpp"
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

  /// Refuses a head with another atlas. Electrodes of the model's cap that the head lacks are interpolated,
  /// and named in `notes`.
  [[nodiscard]] std::unique_ptr<Solver> prepare(const Head& head, Names& notes) const;

 private:
  Path file_;
  std::shared_ptr<const Checkpoint> checkpoint_;
};

/// The file of a run's best model.
inline Path model_file(const Path& run) { return run / "model.safetensors"; }

}  // namespace candle
