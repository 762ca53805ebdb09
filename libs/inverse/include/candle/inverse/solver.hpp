#pragma once

#include <optional>
#include <string>
#include <vector>

#include "candle/core/matrix.hpp"

namespace candle {

struct Estimate {
  Matrix activity;                    ///< [regions, samples]
  Vector map;                         ///< each region's strength
  std::vector<int> active;            ///< the regions taken to be sources, ascending
  std::optional<Vector> probability;  ///< that a region is a source
};

/// A source-imaging method, prepared for one head.
class Solver {
 public:
  Solver() = default;
  virtual ~Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// `eeg` is [channels, samples] in volts, preprocessed and average-referenced. Threads may call it at once.
  [[nodiscard]] virtual Estimate apply(const Matrix& eeg) const = 0;

  [[nodiscard]] virtual std::string name() const = 0;

  /// Of `activity` and `map`.
  [[nodiscard]] virtual std::string units() const = 0;
};

/// The paper's rule: a region's strength is its RMS over the window, and the active set lies above Otsu's
/// threshold.
Estimate pool_over_time(Matrix activity);

/// The indices of the upper class, when the values are split in two so as to leave least variance within
/// each.
std::vector<int> above_otsu_threshold(const Vector& values);

}  // namespace candle
