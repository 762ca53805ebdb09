#include "layers.hpp"

#include <cmath>

#include "attention.hpp"
#include "gpu/gpu.hpp"
#include "kda.hpp"
#include "norms.hpp"
#include "operators.hpp"

namespace candle {

ModelShape::ModelShape(const Config& config)
    : blocks(config.integer("model.blocks", {.low = 1, .high = 32})),
      width(config.integer("model.width", {.low = 4, .high = 4096})),
      heads(config.integer("model.heads", {.low = 1, .high = 32})),
      head_size(config.integer("model.head_size", {.low = 2, .high = 256})),
      attention_size(config.integer("model.attention_size", {.low = 2, .high = 1024})),
      precision(config.choice("train.precision", {"auto", "float32", "bfloat16"})),
      fused_on_gpu(config.flag("train.cuda_kernels") && gpu::has_kernels()) {}

bool ModelShape::uses_half(const at::Tensor& x) const {
  return (precision == "auto" ? x.is_cuda() : precision == "bfloat16") && at::GradMode::is_enabled();
}

at::Tensor ModelShape::for_products(const at::Tensor& x) const {
  return uses_half(x) ? x.to(at::kBFloat16) : x;
}

bool ModelShape::fuses_half(const at::Tensor& x) const {
  return fused_on_gpu && x.is_cuda() && uses_half(x) && width % gpu::pack == 0;
}

KdaLayer::KdaLayer(const ModelShape& shape) : shape_(shape) {
  const std::int64_t inner = shape.heads * shape.head_size;
  qkv_ = add_weights("qkv", 3 * inner, shape.width);
  convolution_ = add_weights("convolution", convolution_width, 3 * inner, 0.5);
  beta_ = add_weights("beta", shape.heads, shape.width);
  decay_down_ = add_weights("decay_down", shape.head_size, shape.width);
  decay_up_ = add_weights("decay_up", inner, shape.head_size);
  // The inverse softplus of time steps that are log-uniform from 0.001 to 0.1.
  decay_bias_ = register_parameter(
      "decay_bias", torch::empty({inner}).uniform_(std::log(1e-3), std::log(1e-1)).exp().expm1().log());
  log_decay_rate_ = add_constants("log_decay_rate", shape.heads, 0);
  gate_down_ = add_weights("gate_down", shape.head_size, shape.width);
  gate_up_ = add_weights("gate_up", inner, shape.head_size);
  gate_bias_ = add_constants("gate_bias", inner, 0);
  norm_gain_ = add_constants("norm_gain", shape.head_size, 1);
  output_ = add_weights("output", shape.width, inner);
}

at::Tensor KdaLayer::forward(const at::Tensor& x) const {
  // Each head's rate, and the norm's gain, scale the weights beside them and not the signals.
  const at::Tensor rate = log_decay_rate_.exp().unsqueeze(1).expand({-1, shape_.head_size}).flatten();
  const auto mapped = dense_parts(x, at::cat({qkv_, decay_down_, gate_down_, beta_}),
                                  {qkv_.size(0), shape_.head_size, shape_.head_size, shape_.heads});
  const KdaInputs inputs{.projected = mapped[0],
                         .taps = convolution_,
                         .decay = dense(mapped[1], decay_up_ * rate.unsqueeze(1), decay_bias_ * rate),
                         .beta = mapped[3].to(beta_.dtype()).sigmoid(),
                         .gate = dense(mapped[2], gate_up_, gate_bias_)};
  const bool fuses = shape_.head_size % kda_grain == 0 && (x.is_cpu() || shape_.fused_on_gpu);
  return dense(fuses ? fused_kda(inputs) : composed_kda(inputs), output_ * norm_gain_.repeat(shape_.heads));
}

GatedAttentionUnit::GatedAttentionUnit(const ModelShape& shape) : shape_(shape) {
  input_ =
      add_weights("input", 4 * shape.width + shape.attention_size, shape.width, 1 / std::sqrt(shape.width));
  query_gain_ = add_constants("query_gain", shape.attention_size, 1);
  query_bias_ = add_constants("query_bias", shape.attention_size, 0);
  key_gain_ = add_constants("key_gain", shape.attention_size, 1);
  key_bias_ = add_constants("key_bias", shape.attention_size, 0);
  output_ = add_weights("output", shape.width, 2 * shape.width);
}

at::Tensor GatedAttentionUnit::forward(const at::Tensor& x, const at::Tensor& gain) const {
  const std::int64_t size = shape_.attention_size;
  const auto mapped = dense_parts(x, input_ * gain, {4 * shape_.width, size});
  const at::Tensor shared = at::silu(mapped[1]);
  const auto adjusted = [&](const at::Tensor& scales, const at::Tensor& bias) {
    return at::addcmul(bias.to(x.dtype()), shared, scales.to(x.dtype()));
  };
  // The squared scores are divided by the key size and the window's length.
  const double scale = 1 / std::sqrt(size * x.size(1));
  const auto attend = shape_.fuses_half(x) ? fused_attention : composed_attention;
  return dense(
      attend(mapped[0], adjusted(query_gain_ * scale, query_bias_ * scale), adjusted(key_gain_, key_bias_)),
      output_);
}

Block::Block(const ModelShape& shape)
    : shape_(shape),
      kda_(register_module("kda", std::make_shared<KdaLayer>(shape))),
      attention_(register_module("attention", std::make_shared<GatedAttentionUnit>(shape))),
      time_gain_(add_constants("time_gain", shape.width, 1)),
      time_bias_(add_constants("time_bias", shape.width, 0)),
      norm_gain_(add_constants("norm_gain", shape.width, 1)) {}

Residual Block::forward(const Residual& x) const {
  const auto norm = shape_.fuses_half(x.stream) ? fused_norm : composed_norm;
  const Normed first = norm({.stream = x.stream, .branch = x.branch, .gain = time_gain_, .bias = time_bias_});
  const Normed second =
      norm({.stream = first.sum, .branch = kda_->forward(shape_.for_products(first.normed))});
  return {.stream = second.sum,
          .branch = attention_->forward(shape_.for_products(second.normed), norm_gain_)};
}

Backbone::Backbone(std::int64_t features, const ModelShape& shape)
    : shape_(shape),
      input_(add_weights("input", shape.width, features, 1 / std::sqrt(features))),
      output_(add_weights("output", features, shape.width, 1e-3 / std::sqrt(shape.width))) {
  for (std::int64_t index = 0; index < shape.blocks; ++index)
    blocks_.push_back(register_module(fmt::format("block{}", index), std::make_shared<Block>(shape)));
}

at::Tensor Backbone::forward(const at::Tensor& x) const { return after_input(dense(x, input_)); }

at::Tensor Backbone::forward(const at::Tensor& coordinates, const at::Tensor& basis) const {
  return after_input(product(coordinates, dense(basis, input_)));
}

at::Tensor Backbone::after_input(const at::Tensor& stream) const {
  Residual x{.stream = stream, .branch = {}};
  for (const auto& block : blocks_) x = block->forward(x);
  return dense(shape_.for_products(x.stream) + x.branch, output_);
}

}  // namespace candle
