#pragma once

#include "batch.hpp"
#include "candle/inverse/solver.hpp"
#include "layers.hpp"

namespace candle {

/// Y = L+ f(X) + P g(L+ f(X)): a denoiser f, the pseudoinverse, and an estimator g of what the sensors cannot
/// see.
class PaperModel : public Layer {
 public:
  struct Output {
    at::Tensor denoised;
    at::Tensor null_part;
    at::Tensor activity;
  };

  PaperModel(std::int64_t channels, std::int64_t regions, const ModelShape& shape);

  [[nodiscard]] Output forward(const at::Tensor& eeg, const Physics& physics) const;

  /// The mean squared errors of the activity, of the denoised EEG and of the null-space part.
  [[nodiscard]] at::Tensor losses(const Batch& batch) const;

 private:
  std::shared_ptr<Backbone> denoiser_;
  std::shared_ptr<Backbone> null_space_estimator_;
};

/// The model applied to one head. `to_model` [model's channels, head's channels] takes both the EEG and the
/// gain to the model's cap.
class PaperSolver final : public Solver {
 public:
  PaperSolver(std::shared_ptr<const PaperModel> model, const Matrix& gain, const Matrix& to_model);

  [[nodiscard]] Estimate apply(const Matrix& eeg) const override;
  [[nodiscard]] std::string name() const override { return "CANDLE"; }
  [[nodiscard]] std::string units() const override { return "A m / m^2"; }

 private:
  std::shared_ptr<const PaperModel> model_;
  Matrix to_model_;
  double gain_scale_;
  Physics physics_;
};

}  // namespace candle
