#include "adaptive/patches.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>

namespace candle::adaptive {

Patches::Patches(const Cortex& cortex, at::Tensor membership, int hops)
    : touching_(cortex.touching),
      hops_(hops),
      regions_(cortex.lead.size(1)),
      membership_(std::move(membership)) {
  constexpr double patch_gain = 3;  // makes up for what averaging cancels
  scale_ = spread(membership_, false).reciprocal_().mul_(patch_gain);
  columns_ = at::cat({cortex.lead, spread(cortex.lead * membership_, false).mul_(scale_)[0]}, 1);
}

at::Tensor Patches::spread(const at::Tensor& values, bool reversed) const {
  const at::Tensor rows = values.reshape({1, -1, regions_});
  return operators_for(values)
      .exchange(rows, {{.features = rows.size(1), .graph = touching_, .hops = hops_, .reversed = reversed}})
      .view_as(values);
}

at::Tensor Patches::activity(const at::Tensor& amounts) const {
  const auto kinds = amounts.split(regions_, 2);
  return kinds[0].addcmul(spread(kinds[1] * scale_, true), membership_);
}

at::Tensor Patches::fit(const Evidence& evidence, const at::Tensor& log_variance) const {
  const at::Tensor variance = log_variance.detach().exp().unsqueeze(1);
  const auto of_kind = [&](const at::Tensor& values, int kind) {
    return values.narrow(-1, kind * regions_, regions_);
  };
  const at::Tensor course = spread(of_kind(evidence.responses, 1) * (of_kind(variance, 1) * scale_), true);
  // The slope and the curvature of the log likelihood, along a region's membership.
  const at::Tensor slope = (of_kind(evidence.responses, 0) * course).sum(1, true);
  const at::Tensor energy = course.square_().sum(1, true);
  const at::Tensor sums = at::cat({slope, energy * of_kind(evidence.expected, 0).unsqueeze(1),
                                   slope * of_kind(variance, 0), energy},
                                  1)
                              .sum(0, true);
  const auto parts = sums.split(1, 1);
  const at::Tensor curvature = parts[1] + 0.1;
  // Softly limited: the significance, Newton's step, and what the region's own column already adds.
  const at::Tensor signed_parts = at::cat(
      {parts[0] * curvature.rsqrt() / 2, 2 * parts[0] / curvature, 4 * parts[2] / (parts[3] + 1e-6)}, 1);
  return at::cat({signed_parts * (signed_parts.square() / 9 + 1).rsqrt(), curvature.log() / 3}, 1);
}

}  // namespace candle::adaptive
