#include <ATen/EmptyTensor.h>
#include <torch/csrc/autograd/functions/utils.h>

#include <algorithm>

#include "adaptive/fused.hpp"

namespace candle::adaptive {
namespace {

struct Backward final : torch::autograd::Node {
  explicit Backward(std::function<Tensors(const Tensors&)> derivative) : function(std::move(derivative)) {}

  Tensors apply(Tensors&& gradients) override {
    for (size_t output = 0; output < gradients.size(); ++output)
      gradients[output] =
          gradients[output].defined() ? as_rows(gradients[output]) : input_metadata(output).zeros_like();
    return function(gradients);
  }
  void release_variables() override { function = nullptr; }

  std::function<Tensors(const Tensors&)> function;
};

at::Tensor follow(const at::Tensor& values, const std::vector<Route>& routes, bool backward) {
  const Size slices = values.size(0);
  const Size regions = values.size(2);
  at::Tensor result = uninitialised(values.sizes());
  for (Size slice = 0; slice < slices; ++slice)
    for (Size first = 0; const Route& route : routes) {
      const Out to = rows_of(result, slice).from(first);
      const Size source = backward ? slice + route.delay : slice - route.delay;
      if (const Graph& graph = route.graph; graph.target.defined())
        kernels().follow_links(rows_of(values, slice).from(first), to, route.features,
                               {.target = graph.target.const_data_ptr<std::int64_t>(),
                                .weight = values_of(graph.weight),
                                .nodes = regions,
                                .degree = graph.target.size(1),
                                .hops = route.hops,
                                .backward = backward != route.reversed});
      else if (source < 0 || source >= slices)
        std::fill_n(to.data, route.features * regions, 0.0F);
      else
        for (Size row = 0; row < route.features; ++row)
          std::copy_n(rows_of(values, source)[first + row], regions, to[row]);
      first += route.features;
    }
  return result;
}

at::Tensor exchange(const at::Tensor& values, const std::vector<Route>& routes) {
  at::Tensor result = follow(as_rows(values), routes, false);
  record_backward({values}, {result},
                  [routes](const Tensors& gradients) { return Tensors{follow(gradients[0], routes, true)}; });
  return result;
}

Pooled pool(const at::Tensor& values) {
  const Block block{.slices = values.size(0), .rows = values.size(1), .columns = values.size(2)};
  const at::Tensor input = values.detach().contiguous();
  const Pooled pooled{.over_slices = uninitialised({1, 2 * block.rows, block.columns}),
                      .over_regions = uninitialised({block.slices, 2 * block.rows, 1})};
  kernels().pool(values_of(input), block, {values_of(pooled.over_slices), values_of(pooled.over_regions)});
  record_backward({values}, {pooled.over_slices, pooled.over_regions},
                  [=, over_slices = pooled.over_slices.detach(),
                   over_regions = pooled.over_regions.detach()](const Tensors& gradients) {
                    const at::Tensor result = uninitialised(input.sizes());
                    kernels().pool_backward(
                        values_of(input), block, {values_of(over_slices), values_of(over_regions)},
                        {values_of(gradients[0].contiguous()), values_of(gradients[1].contiguous())},
                        values_of(result));
                    return Tensors{result};
                  });
  return pooled;
}

}  // namespace

at::Tensor uninitialised(at::IntArrayRef sizes) { return at::detail::empty_cpu(sizes, at::kFloat); }

at::Tensor zeroed(at::IntArrayRef sizes) {
  at::Tensor tensor = uninitialised(sizes);
  std::fill_n(values_of(tensor), tensor.numel(), 0.0F);
  return tensor;
}

at::Tensor as_rows(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.requires_grad() ? tensor.tensor_data() : tensor;
  return plain.size(-1) == 1 || plain.stride(-1) == 1 ? plain : plain.contiguous();
}

bool needs_gradient(const Tensors& inputs) {
  return at::GradMode::is_enabled() && std::ranges::any_of(inputs, &at::Tensor::requires_grad);
}

void record_backward(const Tensors& inputs, const Tensors& outputs,
                     std::function<Tensors(const Tensors&)> backward) {
  if (!needs_gradient(inputs)) return;
  // LibTorch 2.10 holds its nodes in a std::shared_ptr, and 2.14 in a pointer of its own.
  const decltype(torch::autograd::Edge::function) node(
      std::unique_ptr<torch::autograd::Node>(std::make_unique<Backward>(std::move(backward))));
  node->set_next_edges(torch::autograd::collect_next_edges(inputs));
  torch::autograd::set_history(outputs, node);
}

const Operators& fused_operators() {
  static const Operators operators{
      .dense = fused_dense, .exchange = exchange, .pool = pool, .weigh = fused_weigh};
  return operators;
}

}  // namespace candle::adaptive
