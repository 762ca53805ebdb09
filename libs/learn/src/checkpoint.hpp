#pragma once

#include "network.hpp"
#include "safetensors.hpp"

namespace candle {

/// A network with all that is needed to use it rightly.
struct Checkpoint {
  /// With fresh weights, drawn from the configuration's seed.
  Checkpoint(Config settings, Layout training_layout);

  static Checkpoint unpack(const TensorFile& contents, const Path& file);
  [[nodiscard]] TensorFile pack() const;

  /// The settings that `pack` stored.
  static Config stored_config(const TensorFile& contents, const Path& file);

  /// Replaces the weights, in place, by those of `contents`.
  void load_weights(const TensorFile& contents, const Path& file) const;

  /// Takes the weights of another model, or of the best of a run. It must be of the same kind and size.
  void start_from(const Path& model) const;

  Config config;
  Layout layout;
  std::shared_ptr<Network> network;
};

}  // namespace candle
