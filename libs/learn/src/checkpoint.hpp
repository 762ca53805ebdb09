#pragma once

#include "candle/head/sensors.hpp"
#include "paper_model.hpp"
#include "safetensors.hpp"

namespace candle {

/// A network with all that is needed to use it rightly.
struct Checkpoint {
  /// With fresh weights, drawn from the configuration's seed.
  Checkpoint(Config settings, Sensors cap, Names region_names, Points region_positions);

  static Checkpoint unpack(const TensorFile& contents, const Path& file);
  [[nodiscard]] TensorFile pack() const;

  /// Replaces the weights, in place, by those of `contents`.
  void load_weights(const TensorFile& contents, const Path& file) const;

  Config config;
  Sensors sensors;  ///< on one of the training heads
  Names regions;
  Points positions;  ///< of the regions, in that same head
  std::shared_ptr<PaperModel> model;
};

}  // namespace candle
