#pragma once

#include "network.hpp"

// Every layer maps [windows, time, features] to the same.

namespace candle {

/// The `model` settings.
struct ModelShape {
  explicit ModelShape(const Config& config);

  std::int64_t blocks;
  std::int64_t width;
  std::int64_t heads;
  std::int64_t head_size;
  std::int64_t attention_size;
};

/// Kimi Delta Attention with the bounded gate.
class KdaLayer : public Layer {
 public:
  explicit KdaLayer(const ModelShape& shape);
  [[nodiscard]] at::Tensor forward(const at::Tensor& x) const;

 private:
  std::int64_t heads_;
  at::Tensor qkv_, convolution_, beta_, decay_down_, decay_up_, decay_bias_, log_decay_rate_, gate_down_,
      gate_up_, gate_bias_, norm_gain_, output_;
};

/// Hua et al. 2022, with their squared-ReLU attention. It looks both ways in time, which KDA does not.
class GatedAttentionUnit : public Layer {
 public:
  explicit GatedAttentionUnit(const ModelShape& shape);
  [[nodiscard]] at::Tensor forward(const at::Tensor& x) const;

 private:
  at::Tensor input_, query_gain_, query_bias_, key_gain_, key_bias_, output_;
};

/// KDA on features standardised along time, then the gated attention unit. Both add to a residual stream,
/// which carries the amplitudes that standardising erases.
class Block : public Layer {
 public:
  explicit Block(const ModelShape& shape);
  [[nodiscard]] at::Tensor forward(const at::Tensor& x) const;

 private:
  std::shared_ptr<KdaLayer> kda_;
  std::shared_ptr<GatedAttentionUnit> attention_;
  at::Tensor time_gain_, time_bias_, norm_gain_;
};

/// Blocks between two linear maps.
class Backbone : public Layer {
 public:
  Backbone(std::int64_t features, const ModelShape& shape);
  [[nodiscard]] at::Tensor forward(const at::Tensor& x) const;

 private:
  at::Tensor input_, output_;
  std::vector<std::shared_ptr<Block>> blocks_;
};

}  // namespace candle
