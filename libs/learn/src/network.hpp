#pragma once

#include <torch/nn/module.h>

#include <memory>
#include <span>
#include <vector>

#include "candle/dataset/sampler.hpp"
#include "candle/inverse/solver.hpp"
#include "tensors.hpp"

namespace candle {

/// Parameters of fewer than two dimensions, and only they, are exempt from weight decay.
class Layer : public torch::nn::Module {
 protected:
  at::Tensor add_weights(const char* name, std::int64_t outputs, std::int64_t inputs,
                         double deviation = 0.02);
  at::Tensor add_constants(const char* name, std::int64_t count, double value);
};

/// The cap and the atlas of a network's training data, on one of its heads.
struct Layout {
  Names channels;
  Points electrodes;
  Names regions;
  Points positions;  ///< of the regions
};

/// A few windows as tensors, in a number and an order that each network decides. The trainer moves them to
/// its device.
using Batch = std::vector<at::Tensor>;

/// An architecture, as the trainer and `TrainedModel` see it.
class Network : public Layer {
 public:
  /// Whether it knows channels and regions by their places in a list, so that it serves one `Layout`. Its
  /// batches then have the same shapes at every step.
  [[nodiscard]] virtual bool is_tied_to_layout() const = 0;

  /// Whether `collate` needs `Window::eeg`. If not, windows are drawn as factors.
  [[nodiscard]] virtual bool needs_eeg() const { return false; }

  /// The host's part of a step. Several threads call it at once, while the weights change. The windows are
  /// the run's `first`, `first + 1` and so on; anything random must be addressed by those numbers.
  [[nodiscard]] virtual Batch collate(std::span<const Window> windows, std::int64_t first) const = 0;

  /// The keys of the parts of the loss in metrics.jsonl.
  [[nodiscard]] virtual Names loss_names() const = 0;

  /// [parts], each a mean over the windows. Their sum is minimised.
  [[nodiscard]] virtual at::Tensor losses(const Batch& batch) const = 0;

  /// The solver shares the weights, and keeps them alive. What a user should know is added to `notes`.
  [[nodiscard]] virtual std::unique_ptr<Solver> solver(const Problem& problem, Names& notes) const = 0;
};

/// The values of `model.architecture`.
const Names& architectures();

/// With fresh weights, from LibTorch's generator.
std::shared_ptr<Network> make_network(const Config& config, const Layout& layout);

}  // namespace candle
