#include "optimiser.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace candle {

Optimiser::Optimiser(torch::nn::Module& module, const Config& config)
    : peak_rate_(config.number("train.learning_rate", {.low = 0})),
      cosine_(config.choice("train.schedule", {"constant", "cosine"}) == "cosine"),
      total_steps_(config.integer("train.steps", {.low = 1})),
      weight_decay_(config.number("train.weight_decay", {.low = 0, .high = 10})),
      clip_norm_(config.number("train.clip_norm", {.low = 0})),
      parameters_(module.parameters()) {
  const at::NoGradGuard no_gradients;
  const auto decays = [](const at::Tensor& parameter) { return parameter.dim() >= 2; };
  std::ranges::stable_partition(parameters_, decays);
  weights_ = at::flatten_dense_tensors(parameters_);
  gradients_ = at::zeros_like(weights_);
  mean_ = at::zeros_like(weights_);
  mean_square_ = at::zeros_like(weights_);
  std::int64_t offset = 0;
  for (const at::Tensor& parameter : parameters_) {
    parameter.set_data(weights_.narrow(0, offset, parameter.numel()).view_as(parameter));
    parameter.mutable_grad() = gradients_.narrow(0, offset, parameter.numel()).view_as(parameter);
    offset += parameter.numel();
    if (decays(parameter)) decayed_ = offset;
  }
  if (config.choice("train.optimiser", {"adamw", "soap"}) == "soap") bases_.emplace(parameters_, weights_);
}

double Optimiser::learning_rate(int step) const {
  if (!cosine_) return peak_rate_;
  constexpr double warm_up = 0.05;
  const double progress = (step - 0.5) / total_steps_;
  return peak_rate_ * std::min(progress / warm_up, (1 + std::cos(std::numbers::pi * progress)) / 2);
}

void Optimiser::update(int step, const Eigenbases::FromRoot& from_root) {
  const at::NoGradGuard no_gradients;
  if (clip_norm_ > 0) gradients_.mul_((clip_norm_ / gradients_.norm()).clamp_max(1));
  const double rate = learning_rate(step);
  weights_.narrow(0, 0, decayed_).mul_(1 - rate * weight_decay_);
  if (bases_) bases_->enter(gradients_, mean_, step, from_root);
  const at::Tensor moved = bases_ ? at::zeros_like(weights_) : weights_;
  at::_fused_adamw_({moved}, {gradients_}, {mean_}, {mean_square_}, {},
                    {at::full({}, step, weights_.options())}, rate, /*beta1=*/0.9,
                    /*beta2=*/bases_ ? 0.99 : 0.999, /*weight_decay=*/0, /*eps=*/1e-8, /*amsgrad=*/false,
                    /*maximize=*/false);
  if (bases_) {
    bases_->leave(moved);
    weights_.add_(moved);
  }
  gradients_.zero_();
}

void Optimiser::save(TensorFile& contents) const {
  contents.tensors["optimiser.moments"] = at::stack({mean_, mean_square_});
  if (bases_) bases_->save(contents);
}

void Optimiser::load(const TensorFile& contents, const Path& file) {
  const at::Tensor moments = contents.tensor("optimiser.moments", {2, weights_.numel()}, file);
  mean_.copy_(moments[0]);
  mean_square_.copy_(moments[1]);
  if (bases_) bases_->load(contents, file);
}

}  // namespace candle
