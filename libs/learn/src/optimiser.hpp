#pragma once

#include <torch/nn/module.h>

#include "candle/core/config.hpp"
#include "eigenbases.hpp"

namespace candle {

/// AdamW, with the `train` settings for its schedule and clipping. It moves a module's parameters, and their
/// gradients, into one buffer each, so that a step is a few reductions between processes and a fused update.
class Optimiser {
 public:
  Optimiser(torch::nn::Module& module, const Config& config);

  /// In the buffers' order: the matrices, then the rest.
  [[nodiscard]] const std::vector<at::Tensor>& parameters() const { return parameters_; }
  [[nodiscard]] const at::Tensor& gradients() const { return gradients_; }
  [[nodiscard]] double learning_rate(int step) const;

  /// Takes step number `step`, from 1, and clears the gradients.
  void update(int step, const Eigenbases::FromRoot& from_root = {});

  void save(TensorFile& contents) const;
  void load(const TensorFile& contents, const Path& file);

 private:
  double peak_rate_;
  bool cosine_;
  int total_steps_;
  double weight_decay_;
  double clip_norm_;
  std::int64_t decayed_ = 0;  ///< how many values, at the buffers' start, get weight decay
  std::vector<at::Tensor> parameters_;
  at::Tensor weights_, gradients_, mean_, mean_square_;
  std::optional<Eigenbases> bases_;  ///< for SOAP
};

}  // namespace candle
