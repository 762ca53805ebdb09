#include <torch/utils.h>

#include "adaptive/active_set.hpp"
#include "adaptive/model.hpp"
#include "candle/core/threads.hpp"

namespace candle::adaptive {
namespace {

/// Chosen on validation data, so that some 93% of the windows with only background come out empty. Fewer
/// channels leave more doubt about those.
double least_logit_of_a_source(Index channels) {
  const double towards_many = std::log(static_cast<double>(channels) / 19) / std::log(64.0 / 19);
  return std::lerp(1.5, 0.9, std::clamp(towards_many, 0.0, 1.0));
}

class AdaptiveSolver final : public Solver {
 public:
  AdaptiveSolver(std::shared_ptr<const Model> model, const Problem& problem)
      : model_(std::move(model)),
        staging_(problem),
        positions_(problem.position),
        least_logit_(least_logit_of_a_source(problem.gain.rows())) {
    std::vector<at::Tensor> tensors = staging_.scene.pack();
    for (at::Tensor& tensor : tensors) tensor = tensor.to(model_->device());
    staging_.scene = Scene::unpack(tensors);
  }

  /// A long window goes in pieces. A region is a source if it is one in any of them.
  [[nodiscard]] Estimate apply(const Matrix& eeg) const override {
    constexpr Index longest_piece = 375;
    const at::NoGradGuard no_gradients;
    const Index regions = std::ssize(positions_);
    Estimate estimate{.activity = Matrix::Zero(regions, eeg.cols()),
                      .map = {},
                      .active = {},
                      .probability = Vector::Zero(regions)};
    bool has_source = false;
    const Index pieces = divide_up(eeg.cols(), longest_piece);
    for (Index piece = 0; piece < pieces; ++piece) {
      const Index first = piece * eeg.cols() / pieces;
      const Index length = (piece + 1) * eeg.cols() / pieces - first;
      const auto [signal, deviation] = standardised_modes(staging_, eeg.middleCols(first, length));
      if (!(deviation > 0)) continue;
      const Model::Output output = model_->forward(staging_.scene, signal.to(model_->device()));
      const Matrix activity = to_matrix(output.activity.t());
      const Matrix probability = to_matrix(output.logits.sigmoid().unsqueeze(0));
      has_source = has_source || output.any_logit.item<float>() > least_logit_;
      for (Index group = 0; group < activity.rows(); ++group)
        for (const int region : staging_.groups[group]) {
          estimate.activity.row(region).segment(first, length) =
              static_cast<float>(deviation) * activity.row(group);
          (*estimate.probability)[region] = std::max((*estimate.probability)[region], probability(0, group));
        }
    }
    // The activity also holds the background, whose peaks are not the sources'.
    estimate.map =
        estimate.activity.rowwise().norm().cwiseProduct(*estimate.probability) / std::sqrt(eeg.cols());
    if (has_source) estimate.active = active_set(*estimate.probability, positions_);
    return estimate;
  }

  [[nodiscard]] std::string name() const override { return "CANDLE (adaptive)"; }
  [[nodiscard]] std::string units() const override { return "A m / m^2"; }
  [[nodiscard]] size_t solved_regions() const { return staging_.groups.size(); }

 private:
  std::shared_ptr<const Model> model_;
  Staging staging_;
  Points positions_;
  double least_logit_;
};

}  // namespace

std::unique_ptr<Solver> Model::solver(const Problem& problem, Names& notes) const {
  auto solver =
      std::make_unique<AdaptiveSolver>(std::static_pointer_cast<const Model>(shared_from_this()), problem);
  if ((problem.area.array() > 0).count() > Staging::most_regions)
    notes.push_back(
        fmt::format("The model joined neighbouring regions into {} groups, whose members share one estimate.",
                    solver->solved_regions()));
  return solver;
}

}  // namespace candle::adaptive
