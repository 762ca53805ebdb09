#include "paper_model.hpp"

#include "candle/signal/preprocessing.hpp"

namespace candle {

PaperModel::PaperModel(std::int64_t channels, std::int64_t regions, const ModelShape& shape)
    : denoiser_(register_module("denoiser", std::make_shared<Backbone>(channels, shape))),
      null_space_estimator_(
          register_module("null_space_estimator", std::make_shared<Backbone>(regions, shape))) {}

PaperModel::Output PaperModel::forward(const at::Tensor& eeg, const Physics& physics) const {
  const at::Tensor denoised = physics.reachable_part(denoiser_->forward(eeg));
  const at::Tensor visible_part = physics.to_sources(denoised);
  const at::Tensor null_part = physics.null_part(null_space_estimator_->forward(visible_part));
  return {.denoised = denoised, .null_part = null_part, .activity = visible_part + null_part};
}

at::Tensor PaperModel::losses(const Batch& batch) const {
  const Output output = forward(batch.eeg, batch.physics);
  return at::stack({at::mse_loss(output.activity, batch.activity),
                    at::mse_loss(output.denoised, batch.physics.to_sensors(batch.activity)),
                    at::mse_loss(output.null_part, batch.physics.null_part(batch.activity))});
}

PaperSolver::PaperSolver(std::shared_ptr<const PaperModel> model, const Matrix& gain, const Matrix& to_model)
    : model_(std::move(model)), to_model_(average_referenced(to_model)) {
  const Matrix model_gain = multiply(to_model_, gain);
  const RowSpace space(model_gain);
  gain_scale_ = space.scale;
  physics_ = Physics::of(model_gain, space);
}

Estimate PaperSolver::apply(const Matrix& eeg) const {
  const at::NoGradGuard no_gradients;
  const StandardisedEeg input(multiply(to_model_, eeg));
  return pool_over_time(
      to_matrix(model_->forward(input.values, physics_).activity[0].t() * (input.deviation / gain_scale_)));
}

}  // namespace candle
