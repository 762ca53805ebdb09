#include "layers.hpp"

#include <cmath>

#include "kda.hpp"
#include "operators.hpp"

namespace candle {
namespace {

at::Tensor rms_norm(const at::Tensor& x, const at::Tensor& gain) {
  return x * (x.square().mean(-1, true) + norm_epsilon).rsqrt() * gain;
}

at::Tensor time_norm(const at::Tensor& x, const at::Tensor& gain, const at::Tensor& bias) {
  const at::Tensor centred = x - x.mean(1, true);
  return at::addcmul(bias, centred, (centred.square().mean(1, true) + norm_epsilon).rsqrt() * gain);
}

at::Tensor squared_relu(const at::Tensor& x) { return x.relu().square(); }

}  // namespace

ModelShape::ModelShape(const Config& config)
    : blocks(config.integer("model.blocks", {.low = 1, .high = 32})),
      width(config.integer("model.width", {.low = 4, .high = 4096})),
      heads(config.integer("model.heads", {.low = 1, .high = 32})),
      head_size(config.integer("model.head_size", {.low = 2, .high = 256})),
      attention_size(config.integer("model.attention_size", {.low = 2, .high = 1024})),
      precision(config.choice("train.precision", {"auto", "float32", "bfloat16"})),
      fused_on_gpu(config.flag("train.cuda_kernels")) {}

at::Tensor ModelShape::for_products(const at::Tensor& x) const {
  const bool half = precision == "auto" ? x.is_cuda() : precision == "bfloat16";
  return half && at::GradMode::is_enabled() ? x.to(at::kBFloat16) : x;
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
  const auto low_rank = dense(x, at::cat({decay_down_, gate_down_})).chunk(2, -1);
  const KdaInputs inputs{.projected = dense(x, qkv_),
                         .taps = convolution_,
                         .decay = dense(low_rank[0], decay_up_ * rate.unsqueeze(1), decay_bias_ * rate),
                         .beta = dense(x, beta_).to(beta_.dtype()).sigmoid(),
                         .gate = dense(low_rank[1], gate_up_, gate_bias_)};
  const bool fuses = shape_.head_size % kda_grain == 0 && (x.is_cpu() || shape_.fused_on_gpu);
  return dense(fuses ? fused_kda(inputs) : composed_kda(inputs), output_ * norm_gain_.repeat(shape_.heads));
}

GatedAttentionUnit::GatedAttentionUnit(const ModelShape& shape) {
  input_ =
      add_weights("input", 4 * shape.width + shape.attention_size, shape.width, 1 / std::sqrt(shape.width));
  query_gain_ = add_constants("query_gain", shape.attention_size, 1);
  query_bias_ = add_constants("query_bias", shape.attention_size, 0);
  key_gain_ = add_constants("key_gain", shape.attention_size, 1);
  key_bias_ = add_constants("key_bias", shape.attention_size, 0);
  output_ = add_weights("output", shape.width, 2 * shape.width);
}

at::Tensor GatedAttentionUnit::forward(const at::Tensor& x) const {
  const std::int64_t inner = output_.size(1);
  const std::int64_t size = query_gain_.size(0);
  const auto parts = at::silu(dense(x, input_)).split_with_sizes({inner, inner, size}, -1);
  const auto adjusted = [&](const at::Tensor& gain, const at::Tensor& bias) {
    return at::addcmul(bias.to(x.dtype()), parts[2], gain.to(x.dtype()));
  };
  // The squared scores are divided by the key size and the window's length.
  const double scale = 1 / std::sqrt(size * x.size(1));
  const at::Tensor scores =
      product(adjusted(query_gain_ * scale, query_bias_ * scale), adjusted(key_gain_, key_bias_).mT());
  return dense(parts[0] * product(squared_relu(scores), parts[1]), output_);
}

Block::Block(const ModelShape& shape)
    : shape_(shape),
      kda_(register_module("kda", std::make_shared<KdaLayer>(shape))),
      attention_(register_module("attention", std::make_shared<GatedAttentionUnit>(shape))),
      time_gain_(add_constants("time_gain", shape.width, 1)),
      time_bias_(add_constants("time_bias", shape.width, 0)),
      norm_gain_(add_constants("norm_gain", shape.width, 1)) {}

at::Tensor Block::forward(const at::Tensor& x) const {
  const at::Tensor mixed = x + kda_->forward(shape_.for_products(time_norm(x, time_gain_, time_bias_)));
  return mixed + attention_->forward(shape_.for_products(candle::rms_norm(mixed, norm_gain_)));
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

at::Tensor Backbone::after_input(at::Tensor stream) const {
  for (const auto& block : blocks_) stream = block->forward(stream);
  return dense(shape_.for_products(stream), output_).to(stream.dtype());
}

}  // namespace candle
