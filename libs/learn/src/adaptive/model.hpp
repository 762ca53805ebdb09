#pragma once

#include "adaptive/round.hpp"

namespace candle::adaptive {

/// A sparse Bayesian estimate whose prior a network updates. A survey of all regions over the whole window
/// finds the candidates; they then get a prior for each short slice of time. docs/model.md explains it.
class Model : public Network {
 public:
  struct Output {
    at::Tensor activity;   ///< [samples, regions], on the input's scale
    at::Tensor logits;     ///< [regions]
    at::Tensor any_logit;  ///< []
    at::Tensor candidates;
    std::vector<at::Tensor> survey_logits, focus_logits;  ///< of each round; the latter are of the candidates
  };

  explicit Model(const Config& config);

  /// `signal` is [samples, rank], of about unit mean square.
  [[nodiscard]] Output forward(const Scene& scene, const at::Tensor& signal) const;

  [[nodiscard]] at::Device device() const { return taps_.device(); }

  [[nodiscard]] bool is_tied_to_layout() const override { return false; }
  [[nodiscard]] bool needs_eeg() const override { return true; }
  [[nodiscard]] Batch collate(std::span<const Window> windows, std::int64_t first) const override;
  [[nodiscard]] Names loss_names() const override;
  [[nodiscard]] at::Tensor losses(const Batch& batch) const override;
  [[nodiscard]] std::unique_ptr<Solver> solver(const Problem& problem, Names& notes) const override;

 private:
  /// Every second sample through each filter: [samples / 2, filters, rank], padded to whole slices.
  [[nodiscard]] at::Tensor filtered(const at::Tensor& signal) const;
  [[nodiscard]] Belief first_belief(const Scene& scene) const;
  [[nodiscard]] Patches patches_of(const Cortex& cortex, const Belief& belief, int hops) const;
  [[nodiscard]] Observation observe(const Scene& scene, const Cortex& cortex, const Patches& patches,
                                    const Evidence& evidence, const at::Tensor& samples,
                                    const at::Tensor& facts, const Belief& belief) const;
  /// That there is a source at all.
  [[nodiscard]] at::Tensor any_logit(const Belief& belief, const at::Tensor& facts) const;

  Settings settings_;
  at::Tensor taps_;
  std::shared_ptr<Dense> waves_, place_, summary_, verdict_;
  std::vector<std::shared_ptr<Round>> survey_, focus_;
};

/// [samples, rank] of unit mean square, and what it was divided by.
std::pair<at::Tensor, double> standardised_modes(const Staging& staging, const ConstMatrixView& eeg);

}  // namespace candle::adaptive
