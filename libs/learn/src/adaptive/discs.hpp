#pragma once

#include <optional>

#include "adaptive/scene.hpp"

namespace candle::adaptive {

/// Tries every disc of cortex, of every size, as the shape of each of the strongest sources. Updates of
/// single regions cannot trade one shape for another; this search can. It has no gradient, and runs on the
/// host.
class Discs {
 public:
  static constexpr std::int64_t fit_count = 8;

  /// `background` [rank, rank] is the covariance of all but the sources.
  Discs(const Scene& scene, const at::Tensor& candidates, const at::Tensor& background);

  /// From `samples` [any, rank], and the candidates' present `activity` [any, candidates] and `probability`,
  /// gives [1, 8, candidates]: the logit of lying in a disc under four priors; how much of the region is
  /// explained; the best disc's significance and misfit; and whether more of the region would mend that.
  [[nodiscard]] at::Tensor fit(const at::Tensor& samples, const at::Tensor& activity,
                               const at::Tensor& probability);

 private:
  /// Discs about one centre, each holding the last and one more region.
  struct Growth {
    std::vector<int> regions;
    Vector inverse_norm;  ///< of each disc's column
  };

  /// One source, as the present estimate has it.
  struct Source {
    Vector share;  ///< of each candidate that belongs to it
    Vector field;  ///< at the sensors, whitened, with the other sources taken out
  };

  /// Outwards from `centre` along the cortex, nearest first: by steps or by straight distance.
  [[nodiscard]] Growth grow(int centre, bool by_steps) const;
  const Growth& growth(Index candidate, bool by_steps);
  [[nodiscard]] Vector closeness(Index candidate) const;
  void search(const Source& source, const Vector& unexplained, Matrix& features);

  Matrix whitener_;
  Matrix columns_;    ///< [regions, rank], whitened
  Matrix positions_;  ///< [regions, 3]
  at::Tensor touching_;
  std::vector<int> candidates_;
  Index largest_;
  std::vector<std::optional<Growth>> growths_;
};

}  // namespace candle::adaptive
