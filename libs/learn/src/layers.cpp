#include "layers.hpp"

#include <cmath>

#include "kda.hpp"

namespace candle {
namespace {

constexpr std::int64_t convolution_width = 4;
constexpr double norm_epsilon = 1e-5;

at::Tensor rms_norm(const at::Tensor& x, const at::Tensor& gain) {
  return x * (x.square().mean(-1, true) + norm_epsilon).rsqrt() * gain;
}

at::Tensor unit_length(const at::Tensor& x) { return x * (x.square().sum(-1, true) + 1e-6).rsqrt(); }

/// `taps` is [width, features], the last for the present.
at::Tensor causal_convolution(const at::Tensor& x, const at::Tensor& taps) {
  const at::Tensor padded = at::constant_pad_nd(x, {0, 0, convolution_width - 1, 0});
  // As a depthwise image convolution with the features innermost, which needs no copy.
  return at::conv2d(padded.unsqueeze(1).permute({0, 3, 1, 2}), taps.t().unsqueeze(1).unsqueeze(1), {}, 1,
                    at::IntArrayRef{0}, 1, x.size(2))
      .squeeze(2)
      .mT();
}

}  // namespace

ModelShape::ModelShape(const Config& config)
    : blocks(config.integer("model.blocks", {.low = 1, .high = 32})),
      width(config.integer("model.width", {.low = 4, .high = 4096})),
      heads(config.integer("model.heads", {.low = 1, .high = 32})),
      head_size(config.integer("model.head_size", {.low = 2, .high = 256})),
      attention_size(config.integer("model.attention_size", {.low = 2, .high = 1024})) {}

KdaLayer::KdaLayer(const ModelShape& shape) : heads_(shape.heads) {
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
  const auto by_head = [&](const at::Tensor& values) { return values.unflatten(-1, {heads_, -1}); };
  const auto heads_first = [](const at::Tensor& values) { return values.transpose(1, 2).flatten(0, 1); };
  const auto qkv = at::silu(causal_convolution(at::linear(x, qkv_), convolution_)).chunk(3, -1);
  const at::Tensor query = unit_length(by_head(qkv[0])) / std::sqrt(norm_gain_.size(0));
  const at::Tensor decay_input = by_head(at::linear(at::linear(x, decay_down_), decay_up_, decay_bias_));
  const at::Tensor log_decay =
      strongest_log_decay * (log_decay_rate_.exp().unsqueeze(-1) * decay_input).sigmoid();
  const at::Tensor mixed =
      chunked_kda(heads_first(query), heads_first(unit_length(by_head(qkv[1]))), heads_first(by_head(qkv[2])),
                  heads_first(log_decay), heads_first(at::linear(x, beta_).sigmoid()));
  const at::Tensor gate = at::linear(at::linear(x, gate_down_), gate_up_, gate_bias_).sigmoid();
  return at::linear(rms_norm(mixed, norm_gain_).unflatten(0, {-1, heads_}).transpose(1, 2).flatten(2) * gate,
                    output_);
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
  const auto parts = at::silu(at::linear(x, input_)).split_with_sizes({inner, inner, size}, -1);
  // The squared scores are divided by the key size and the window's length.
  const at::Tensor query = at::addcmul(query_bias_, parts[2], query_gain_) / std::sqrt(size * x.size(1));
  const at::Tensor attention = query.bmm(at::addcmul(key_bias_, parts[2], key_gain_).mT()).relu().square();
  return at::linear(parts[0] * attention.bmm(parts[1]), output_);
}

Block::Block(const ModelShape& shape)
    : kda_(register_module("kda", std::make_shared<KdaLayer>(shape))),
      attention_(register_module("attention", std::make_shared<GatedAttentionUnit>(shape))),
      time_gain_(add_constants("time_gain", shape.width, 1)),
      time_bias_(add_constants("time_bias", shape.width, 0)),
      norm_gain_(add_constants("norm_gain", shape.width, 1)) {}

at::Tensor Block::forward(const at::Tensor& x) const {
  const at::Tensor centred = x - x.mean(1, true);
  const at::Tensor scale = (centred.square().mean(1, true) + norm_epsilon).rsqrt() * time_gain_;
  const at::Tensor mixed = x + kda_->forward(at::addcmul(time_bias_, centred, scale));
  return mixed + attention_->forward(rms_norm(mixed, norm_gain_));
}

Backbone::Backbone(std::int64_t features, const ModelShape& shape)
    : input_(add_weights("input", shape.width, features, 1 / std::sqrt(features))),
      output_(add_weights("output", features, shape.width, 1e-3 / std::sqrt(shape.width))) {
  for (std::int64_t index = 0; index < shape.blocks; ++index)
    blocks_.push_back(register_module(fmt::format("block{}", index), std::make_shared<Block>(shape)));
}

at::Tensor Backbone::forward(const at::Tensor& x) const {
  at::Tensor stream = at::linear(x, input_);
  for (const auto& block : blocks_) stream = block->forward(stream);
  return at::linear(stream, output_);
}

}  // namespace candle
