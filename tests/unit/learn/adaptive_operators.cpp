#include <torch/csrc/autograd/autograd.h>
#include <torch/types.h>

#include "adaptive/operator_sets.hpp"
#include "support/support.hpp"

namespace {
using namespace candle::adaptive;
using Tensors = std::vector<at::Tensor>;

at::Tensor variable(at::IntArrayRef sizes) { return torch::randn(sizes).requires_grad_(); }

double difference(const at::Tensor& a, const at::Tensor& b) {
  return ((a - b).norm() / (b.norm() + 1e-20)).item<double>();
}

/// The outputs, and the gradients of a random mixture of them, must be the same by either set of operators.
void check_twins(const Tensors& inputs, const std::function<Tensors(const Operators&)>& apply,
                 double tolerance = 2e-5) {
  const auto results_of = [&](const Operators& operators) {
    Tensors values = apply(operators);
    at::manual_seed(7);
    at::Tensor mixture = torch::zeros({});
    for (const at::Tensor& output : values) mixture = mixture + (output * torch::randn(output.sizes())).sum();
    for (const at::Tensor& gradient : torch::autograd::grad({mixture}, inputs)) values.push_back(gradient);
    return values;
  };
  const Tensors expected = results_of(composed_operators());
  candle::for_each_instruction_set([&] {
    const Tensors actual = results_of(fused_operators());
    for (size_t i = 0; i < actual.size(); ++i) {
      CAPTURE(i);
      REQUIRE((actual[i].sizes() == expected[i].sizes()));
      CHECK(difference(actual[i], expected[i]) < tolerance);
    }
  });
}

}  // namespace

TEST_CASE("the fused dense layer equals its twin, however its inputs are shared") {
  at::manual_seed(1);
  for (const auto& [slices, regions, outputs] : {std::tuple(3, 101, 19), {1, 64, 2}, {17, 1, 32}}) {
    const Tensors inputs = {variable({slices, 5, regions + 3}),
                            variable({1, 9, regions}),
                            variable({slices, 4, 1}),
                            variable({1, 3, 1}),
                            variable({outputs, 21}),
                            variable({outputs})};
    for (const bool activates : {false, true})
      check_twins(inputs, [&](const Operators& run) {
        return Tensors{run.dense({inputs[0].narrow(2, 2, regions), inputs[1], inputs[2], inputs[3]},
                                 inputs[4], inputs[5], activates)};
      });
  }
}

TEST_CASE("fused exchanges and pools equal their twins") {
  at::manual_seed(2);
  const at::Tensor values = variable({4, 27, 53});
  const Graph graph{.target = torch::randint(53, {53, 5}, at::kLong), .weight = torch::rand({53, 5})};
  check_twins({values}, [&](const Operators& run) {
    const Pooled pooled = run.pool(values);
    return Tensors{pooled.over_slices, pooled.over_regions,
                   run.exchange(values, {{.features = 18, .graph = graph, .hops = 2},
                                         {.features = 3, .graph = graph, .reversed = true},
                                         {.features = 2, .delay = 1},
                                         {.features = 4, .delay = -1}})};
  });
}

TEST_CASE("fused evidence equals its twin") {
  at::manual_seed(3);
  for (const auto& [rank, count] : {std::pair(18, 75), {64, 160}, {3, 7}}) {
    const at::Tensor columns = torch::randn({rank, count}) / std::sqrt(count);
    const Tensors inputs = {variable({3, count}), variable({3, rank, 4}), variable({3, 14, rank})};
    check_twins(
        inputs,
        [&](const Operators& run) {
          const Evidence evidence =
              run.weigh(columns, inputs[0], 0.1 * inputs[1].matmul(inputs[1].mT()), inputs[2], 12);
          return Tensors{evidence.features, evidence.whitened, evidence.responses, evidence.expected,
                         evidence.precision};
        },
        2e-4);
  }
}
