#include "paper_model.hpp"

#include "candle/core/files.hpp"
#include "candle/inverse/row_space.hpp"
#include "operators.hpp"

namespace candle {

PaperModel::Decomposition::Decomposition(const Matrix& gain) {
  const RowSpace space(gain);
  const Matrix left = space.left.cast<float>();
  scale = space.scale;
  whitener = space.whitener();
  range_projector = multiply(left, left.transpose());
}

PaperModel::PaperModel(const Config& config, const Layout& layout)
    : FixedCapNetwork(layout, "CANDLE", "A m / m^2"),
      denoising_loss_(config.flag("model.denoiser") && config.flag("model.denoising_loss")),
      null_space_loss_(config.flag("model.null_space_estimator") && config.flag("model.null_space_loss")) {
  const ModelShape shape(config);
  if (config.flag("model.denoiser"))
    denoiser_ = register_module("denoiser", std::make_shared<Backbone>(channels(), shape));
  if (config.flag("model.null_space_estimator"))
    null_space_estimator_ =
        register_module("null_space_estimator", std::make_shared<Backbone>(regions(), shape));
  if (!denoiser_ && !null_space_estimator_)
    config.reject("model.denoiser", "without the null-space estimator too there is nothing to train");
}

PaperModel::Decomposition PaperModel::decomposition_of(const Window& window) const {
  constexpr size_t most_kept = 8192;  // some conditions make every window's gain new
  const Matrix& gain = window.problem.gain;
  const std::pair key(window.head, checksum(std::as_bytes(std::span(gain.data(), gain.size()))));
  std::unique_lock lock(mutex_);
  if (const auto found = decompositions_.find(key); found != decompositions_.end()) return found->second;
  lock.unlock();
  Decomposition fresh(gain);
  lock.lock();
  if (decompositions_.size() < most_kept) decompositions_.try_emplace(key, fresh);
  return fresh;
}

Batch PaperModel::collate(std::span<const Window> windows, std::int64_t first) const {
  Batch batch = FixedCapNetwork::collate(windows, first);
  const std::int64_t count = std::ssize(windows);
  for (const std::int64_t columns : {regions(), channels(), channels()})
    batch.push_back(torch::empty({count, channels(), columns}));
  batch.push_back(torch::empty({count, 1, 1}));
  for (Index index = 0; index < count; ++index) {
    const Decomposition parts = decomposition_of(windows[index]);
    matrix_at(batch[factor_count], index) = windows[index].problem.gain / parts.scale;
    matrix_at(batch[factor_count + 1], index) = parts.whitener;
    matrix_at(batch[factor_count + 2], index) = parts.range_projector;
    matrix_at(batch[factor_count + 3], index)(0, 0) = parts.scale;
  }
  return batch;
}

PaperModel::Output PaperModel::forward(const at::Tensor& eeg, const at::Tensor& whitener,
                                       const at::Tensor& range_projector, const at::Tensor& row_basis) const {
  Output output;
  output.denoised = product(denoiser_ ? denoiser_->forward(eeg).to(eeg.dtype()) : eeg, range_projector);
  output.coordinates = product(output.denoised, whitener.mT());
  if (null_space_estimator_)
    output.unprojected = null_space_estimator_->forward(output.coordinates, row_basis);
  return output;
}

Names PaperModel::loss_names() const { return {"source_loss", "denoising_loss", "null_space_loss"}; }

at::Tensor PaperModel::losses(const Batch& batch) const {
  const FormedWindows windows = form(batch);
  const at::Tensor& whitener = batch[factor_count + 1];
  const at::Tensor row_basis = product(whitener, batch[factor_count]);
  const at::Tensor activity = windows.coarse_activity * (windows.scale * batch[factor_count + 3]);
  const Output output = forward(windows.eeg, whitener, batch[factor_count + 2], row_basis);

  // The error's parts within and across the span of V are orthogonal, so the estimate need not be formed.
  const auto values = static_cast<double>(windows.eeg.size(0) * windows.eeg.size(1) * regions());
  const auto energy = [&](const at::Tensor& x) { return sum_of_squares(x) / values; };
  const at::Tensor visible =
      energy(output.coordinates - windows.resampled(product(activity, row_basis.mT())));
  at::Tensor error = windows.resampled(-activity);
  if (null_space_estimator_) error += output.unprojected;
  const at::Tensor hidden = energy(error) - energy(product(error, row_basis.mT()));
  const at::Tensor zero = at::zeros_like(hidden);
  return at::stack({visible + hidden, denoising_loss_ ? at::mse_loss(output.denoised, windows.clean) : zero,
                    null_space_loss_ ? hidden : zero});
}

PaperModel::Inverse PaperModel::inverse_for(const Matrix& gain) const {
  const Decomposition parts(gain);
  const auto as_batch = [&](const Matrix& matrix) { return to_tensor(matrix).unsqueeze(0).to(device()); };
  return [this, scale = parts.scale, whitener = as_batch(parts.whitener),
          range_projector = as_batch(parts.range_projector),
          row_basis = as_batch(multiply(parts.whitener, gain / parts.scale))](const Matrix& eeg) {
    double deviation = 0;
    const Output output = forward(standardised(eeg, deviation), whitener, range_projector, row_basis);
    const at::Tensor& free = output.unprojected;
    const at::Tensor activity =
        free.defined() ? free + product(output.coordinates - product(free, row_basis.mT()), row_basis)
                       : product(output.coordinates, row_basis);
    return pool_over_time(to_matrix(activity[0].t() * (deviation / scale)));
  };
}

}  // namespace candle
