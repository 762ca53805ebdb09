#pragma once

#include "network.hpp"

// Every layer maps [windows, time, features] to the same.

namespace candle {

/// The `model` settings, and those of `train` that say how to compute.
struct ModelShape {
  explicit ModelShape(const Config& config);

  /// Whether the products of a layer with this input are in half precision, which only training uses.
  [[nodiscard]] bool uses_half(const at::Tensor& x) const;
  [[nodiscard]] at::Tensor for_products(const at::Tensor& x) const;

  /// Whether the norms and the attention take their CUDA kernels.
  [[nodiscard]] bool fuses_half(const at::Tensor& x) const;

  std::int64_t blocks;
  std::int64_t width;
  std::int64_t heads;
  std::int64_t head_size;
  std::int64_t attention_size;
  std::string precision;
  bool fused_on_gpu;
};

/// Kimi Delta Attention with the bounded gate.
class KdaLayer : public Layer {
 public:
  explicit KdaLayer(const ModelShape& shape);
  [[nodiscard]] at::Tensor forward(const at::Tensor& x) const;

 private:
  ModelShape shape_;
  at::Tensor qkv_, convolution_, beta_, decay_down_, decay_up_, decay_bias_, log_decay_rate_, gate_down_,
      gate_up_, gate_bias_, norm_gain_, output_;
};

/// Hua et al. 2022, with their squared-ReLU attention. It looks both ways in time, which KDA does not.
class GatedAttentionUnit : public Layer {
 public:
  explicit GatedAttentionUnit(const ModelShape& shape);

  /// For the input `x` times `gain`.
  [[nodiscard]] at::Tensor forward(const at::Tensor& x, const at::Tensor& gain) const;

 private:
  ModelShape shape_;
  at::Tensor input_, query_gain_, query_bias_, key_gain_, key_bias_, output_;
};

/// The sum of the two, which the next norm forms on its way. `branch` may be undefined.
struct Residual {
  at::Tensor stream;
  at::Tensor branch;
};

/// KDA on features standardised along time, then the gated attention unit. Both add to a residual stream,
/// which carries the amplitudes that standardising erases.
class Block : public Layer {
 public:
  explicit Block(const ModelShape& shape);
  [[nodiscard]] Residual forward(const Residual& x) const;

 private:
  ModelShape shape_;
  std::shared_ptr<KdaLayer> kda_;
  std::shared_ptr<GatedAttentionUnit> attention_;
  at::Tensor time_gain_, time_bias_, norm_gain_;
};

/// Blocks between two linear maps. The output has the precision of the products.
class Backbone : public Layer {
 public:
  Backbone(std::int64_t features, const ModelShape& shape);
  [[nodiscard]] at::Tensor forward(const at::Tensor& x) const;

  /// The same for the input `coordinates` times `basis` [windows, rank, features], which it need not form.
  [[nodiscard]] at::Tensor forward(const at::Tensor& coordinates, const at::Tensor& basis) const;

 private:
  [[nodiscard]] at::Tensor after_input(const at::Tensor& stream) const;

  ModelShape shape_;
  at::Tensor input_, output_;
  std::vector<std::shared_ptr<Block>> blocks_;
};

}  // namespace candle
