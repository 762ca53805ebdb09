#pragma once

#include "candle/inverse/methods.hpp"
#include "candle/learn/trained_model.hpp"
#include "result.hpp"

namespace candle {

/// The chosen method, before it has met a head.
class Method {
 public:
  explicit Method(MethodOptions options);

  [[nodiscard]] const MethodOptions& options() const { return options_; }
  [[nodiscard]] Path model_file() const { return model_ ? model_->file() : Path(); }
  [[nodiscard]] Preprocessing preprocessing() const {
    return model_ ? model_->preprocessing() : Preprocessing();
  }

  /// `problem` has the noise of a single trial, and `white` is made from it.
  [[nodiscard]] Solvers prepare(const Problem& problem, const std::shared_ptr<const WhiteModel>& white,
                                const Plan& plan, Names& notes) const;

  /// Fills `result.shown`: the strongest segments, how much of their data they explain, and sLORETA's
  /// estimate if `compare` is set.
  void show_strongest(const std::shared_ptr<const WhiteModel>& white, bool knows_noise, bool compare,
                      Result& result) const;

 private:
  MethodOptions options_;
  std::optional<TrainedModel> model_;
};

}  // namespace candle
