#pragma once

#include "adaptive/scene.hpp"

namespace candle::adaptive {

/// Two columns for each region: its own, and then the patch around it, in step. Other regions belong to the
/// patch as far as they are believed to be sources, so it takes the source's shape.
class Patches {
 public:
  static constexpr std::int64_t fit_count = 4;

  /// `membership` is [1, 1, regions].
  Patches(const Cortex& cortex, at::Tensor membership, int hops);

  /// [rank, 2 regions]
  [[nodiscard]] const at::Tensor& columns() const { return columns_; }

  /// The activity [slices, samples, regions] that amounts [slices, samples, 2 regions] of the columns add up
  /// to.
  [[nodiscard]] at::Tensor activity(const at::Tensor& amounts) const;

  /// [1, 4, regions]: whether a region would fit better with more or less of its patches' time course.
  [[nodiscard]] at::Tensor fit(const Evidence& evidence, const at::Tensor& log_variance) const;

 private:
  [[nodiscard]] at::Tensor spread(const at::Tensor& values, bool reversed) const;

  Graph touching_;
  int hops_;
  std::int64_t regions_;
  at::Tensor membership_, scale_, columns_;
};

}  // namespace candle::adaptive
