#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

// Tensors are [slices of time, features, regions]. The first and the last size may be 1 for what all share.

namespace candle::adaptive {

/// Each region's links to a few others: [regions, degree]. Links that it lacks have weight 0.
struct Graph {
  at::Tensor target;
  at::Tensor weight;
};

/// Where some adjacent features come from: over a graph if there is one, else from another slice.
struct Route {
  std::int64_t features = 0;
  Graph graph = {};
  int hops = 1;
  bool reversed = false;  ///< the graph's transpose
  int delay = 0;          ///< in slices
};

/// The means, then the maxima.
struct Pooled {
  at::Tensor over_slices;   ///< [1, 2 features, regions]
  at::Tensor over_regions;  ///< [slices, 2 features, 1]
};

/// What the data say of each column l, under the covariance S = base + sum of variance l l'. Its response to
/// a sample x is u = l' S^-1 x, whose expected square is a = l' S^-1 l.
struct Evidence {
  /// [slices, 11, columns]: ln(mean u^2 / a) for each filter and for all; ln variance; ln(variance a);
  /// -ln(1 - variance a); each filter's skewness; the kurtosis. No gradient flows through the last four.
  at::Tensor features;
  at::Tensor whitened;  ///< S^-1 x, [slices, samples, rank]
  // These have no gradient.
  at::Tensor responses;  ///< u, [slices, measured samples, columns]
  at::Tensor expected;   ///< a, [slices, columns]
  at::Tensor precision;  ///< the diagonal of S^-1, [slices, rank]
};

/// The diagonal of S is raised by this share, so that single precision can invert it.
inline constexpr float diagonal_loading = 2e-4F;

struct Operators {
  /// `weights` [outputs, the inputs' features] on each slice and region, then x (1 + x / sqrt(x^2 + 2)) / 2
  /// if `activates`.
  at::Tensor (*dense)(const std::vector<at::Tensor>& inputs, const at::Tensor& weights,
                      const at::Tensor& bias, bool activates);
  /// The routes cover the features in order.
  at::Tensor (*exchange)(const at::Tensor& values, const std::vector<Route>& routes);
  Pooled (*pool)(const at::Tensor& values);
  /// `columns` [rank, columns], which get no gradient; `log_variance` [slices, columns]; `base` [slices,
  /// rank, rank]; `samples` [slices, any, rank], of which the first `measured` are of each filter in turn.
  Evidence (*weigh)(const at::Tensor& columns, const at::Tensor& log_variance, const at::Tensor& base,
                    const at::Tensor& samples, std::int64_t measured);
};

/// Vector kernels with their own gradients, for the CPU.
const Operators& fused_operators();

/// The same from LibTorch's operators, for any device.
const Operators& composed_operators();

inline const Operators& operators_for(const at::Tensor& tensor) {
  return tensor.is_cpu() ? fused_operators() : composed_operators();
}

}  // namespace candle::adaptive
