#pragma once

#include <memory>

#include "candle/dynamics/connectome.hpp"
#include "cohort.hpp"

namespace candle {

/// The connectomes of a data set: number 0 is shared, and the others are subjects' own.
class Connectomes {
 public:
  /// Sets each head's `connectome`.
  Connectomes(const Config& config, const Cohort::Anatomy& anatomy, std::vector<HeadEntry>& heads);

  [[nodiscard]] const Names& files() const { return files_; }

  /// A subject's own is read anew, so that memory does not grow with the cohort. It may throw an InputError.
  [[nodiscard]] std::shared_ptr<const Connectome> get(int index) const;

 private:
  [[nodiscard]] Connectome read(const Path& file) const;
  [[nodiscard]] Connectome build(const Matrix& weights, const Matrix& lengths_mm, const Path& source) const;

  Names regions_;
  Matrix distances_mm_;  ///< between regions, if there are delays
  double row_sum_;
  double mm_per_step_;  ///< 0 for no delays
  Names files_;
  std::shared_ptr<const Connectome> shared_;
};

}  // namespace candle
