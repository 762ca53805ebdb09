#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/diag_embed.h>
#include <ATen/ops/linalg_inv_ex.h>

#include <ATen/TensorOperators.h>
#include "adaptive/kernels.hpp"
#include "adaptive/operator_sets.hpp"

namespace candle::adaptive {
namespace {

at::Tensor dense(const std::vector<at::Tensor>& inputs, const at::Tensor& weights, const at::Tensor& bias,
                 bool activates) {
  at::Tensor sum = bias.view({1, -1, 1});
  for (Size first = 0; const at::Tensor& input : inputs) {
    sum = sum + weights.narrow(1, first, input.size(1)).matmul(input);
    first += input.size(1);
  }
  return activates ? sum * (1 + sum * (sum.square() + 2).rsqrt()) / 2 : sum;
}

at::Tensor exchange(const at::Tensor& values, const std::vector<Route>& routes) {
  std::vector<at::Tensor> parts;
  for (Size first = 0; const Route& route : routes) {
    at::Tensor part = values.narrow(1, first, route.features);
    first += route.features;
    if (route.graph.target.defined()) {
      const at::Tensor matrix = values.new_zeros({values.size(2), values.size(2)})
                                    .scatter_add(1, route.graph.target, route.graph.weight);
      for (int hop = 0; hop < route.hops; ++hop) part = part.matmul(route.reversed ? matrix : matrix.t());
    } else {
      const int reach = std::abs(route.delay);
      part = at::constant_pad_nd(part, {0, 0, 0, 0, reach, reach})
                 .narrow(0, reach - route.delay, values.size(0));
    }
    parts.push_back(part);
  }
  return at::cat(parts, 1);
}

Pooled pool(const at::Tensor& values) {
  const auto over = [&](int axis) { return at::cat({values.mean(axis, true), values.amax(axis, true)}, 1); };
  return {.over_slices = over(0), .over_regions = over(2)};
}

Evidence weigh(const at::Tensor& columns, const at::Tensor& log_variance, const at::Tensor& base,
               const at::Tensor& samples, Size measured) {
  using M = Measures;
  const at::Tensor prior = log_variance.unsqueeze(1);
  at::Tensor covariance = base + (columns * prior.exp()).matmul(columns.t());
  covariance = covariance + at::diag_embed(covariance.diagonal(0, 1, 2).detach() * diagonal_loading);
  const at::Tensor precision = std::get<0>(at::linalg_inv_ex(covariance));
  const at::Tensor whitened = samples.matmul(precision);
  const at::Tensor responses = whitened.narrow(1, 0, measured).matmul(columns);
  const at::Tensor expected = (precision.matmul(columns) * columns).sum(1, true).clamp_min(0) + M::tiny;

  const at::Tensor scores = (responses / expected.sqrt()).unflatten(1, {-1, M::filters});
  const at::Tensor ratios = scores.square().mean(1) + M::least_ratio;
  const at::Tensor total = ratios.mean(1, true);
  const at::Tensor share = prior.exp() * expected;
  const at::Tensor skew = scores.pow(3).mean(1) / ratios.pow(1.5);
  const at::Tensor kurtosis = (scores.pow(4).mean(1).mean(1, true) / total.square()).log1p() - 1;
  return {.features = at::cat({ratios.log(), total.log(), prior / 3, (share + M::least_share).log() / 3 + 1,
                               -(M::most_share - share.clamp_max(1)).log(), skew.detach(), kurtosis.detach()},
                              1),
          .whitened = whitened,
          .responses = responses.detach(),
          .expected = expected.squeeze(1).detach(),
          .precision = precision.diagonal(0, 1, 2).detach()};
}

}  // namespace

const Operators& composed_operators() {
  static const Operators operators{.dense = dense, .exchange = exchange, .pool = pool, .weigh = weigh};
  return operators;
}

}  // namespace candle::adaptive
