#include <torch/types.h>

#include <algorithm>

#include "adaptive/model.hpp"

namespace candle::adaptive {
namespace {

/// The scene's, then the signal, the activity and which regions are sources.
constexpr size_t tensors_per_window = Scene::tensor_count + 3;

/// Summed over the regions, for each round.
at::Tensor cross_entropy(const std::vector<at::Tensor>& logits, const at::Tensor& truth) {
  const at::Tensor rounds = at::cat(logits, 1)[0];
  return (at::softplus(rounds) - rounds * truth).sum(1);
}

at::Tensor window_losses(const Model::Output& output, const at::Tensor& activity,
                         const at::Tensor& is_source) {
  const at::Tensor survey = cross_entropy(output.survey_logits, is_source);
  at::Tensor focus = cross_entropy(output.focus_logits, is_source.index_select(0, output.candidates));
  // With what the survey left of the other regions, so that a poor choice of candidates does not look good.
  focus = focus + (cross_entropy({output.logits.view({1, 1, -1})}, is_source) - focus[-1]).detach();
  // Small sources should count as large ones do. The gradient's weight comes from the estimated size, since
  // the true one would bias the probabilities; the value's comes from the true size, so that it compares
  // between steps.
  const auto weight_of = [](const at::Tensor& sources) { return (sources.sum() + 4).pow(-0.75) / 3; };
  const at::Tensor sums =
      at::stack({focus[-1], 0.35 * survey[-1] + 0.2 * survey.mean() + 0.4 * focus.mean()});
  const at::Tensor weighted = weight_of(output.logits.detach().sigmoid()) * (sums - sums.detach()) +
                              weight_of(is_source) * sums.detach();
  const at::Tensor any = at::softplus(output.any_logit) - output.any_logit * is_source.max();
  // A wrong skull changes the amplitude in a way that no data show, so only the shape counts.
  const at::Tensor estimate = output.activity.flatten();
  const at::Tensor agreement = estimate.dot(activity.flatten()) * (estimate.dot(estimate) + 1e-12).rsqrt();
  return at::cat({weighted, at::stack({0.5 * any, 1 - agreement})});
}

}  // namespace

Batch Model::collate(std::span<const Window> windows, std::int64_t /*first*/) const {
  Batch batch;
  for (const Window& window : windows) {
    const Staging staging(window.problem);
    Matrix activity(window.activity.cols(), std::ssize(staging.groups));
    Matrix is_source(1, activity.cols());
    for (Index region = 0; const auto& group : staging.groups) {
      activity.col(region) = window.activity.row(group.front());
      is_source(0, region++) = std::ranges::binary_search(window.sources, group.front()) ? 1 : 0;
    }
    for (const at::Tensor& tensor : staging.scene.pack()) batch.push_back(tensor);
    batch.insert(batch.end(), {standardised_modes(staging, window.eeg).first,
                               to_tensor(activity.normalized()), to_tensor(is_source)[0]});
  }
  return batch;
}

Names Model::loss_names() const {
  return {"region_loss", "earlier_rounds_loss", "any_source_loss", "activity_loss"};
}

at::Tensor Model::losses(const Batch& batch) const {
  std::vector<at::Tensor> windows;
  for (size_t first = 0; first < batch.size(); first += tensors_per_window) {
    const auto rest = std::span(batch).subspan(first + Scene::tensor_count);
    windows.push_back(
        window_losses(forward(Scene::unpack(std::span(batch).subspan(first)), rest[0]), rest[1], rest[2]));
  }
  return at::stack(windows).mean(0);
}

}  // namespace candle::adaptive
