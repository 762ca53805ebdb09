#include "kda.hpp"

#include <torch/autograd.h>
#include <torch/types.h>
#include <torch/utils.h>

#undef CHECK
#include "support/support.hpp"

namespace candle {
namespace {

/// The definition, one step at a time.
at::Tensor recurrent_kda(const std::vector<at::Tensor>& inputs) {
  at::Tensor state =
      torch::zeros({inputs[1].size(0), inputs[1].size(2), inputs[2].size(2)}, inputs[0].options());
  std::vector<at::Tensor> outputs;
  for (std::int64_t t = 0; t < inputs[0].size(1); ++t) {
    const auto column = [&](int input) { return inputs[input].select(1, t).unsqueeze(-1); };
    state = column(3).exp() * state;
    state = state + column(4).unsqueeze(-1) * column(1) * (column(2) - state.mT().bmm(column(1))).mT();
    outputs.push_back(state.mT().bmm(column(0)).squeeze(-1));
  }
  return at::stack(outputs, 1);
}

/// The output, then the gradient of a random linear function of it with respect to each input.
template <class Function>
std::vector<at::Tensor> output_and_gradients(const Function& function, std::vector<at::Tensor> inputs,
                                             const at::Tensor& weights, at::ScalarType type) {
  for (at::Tensor& input : inputs) input = input.to(type).detach().requires_grad_();
  const at::Tensor output = function(inputs);
  auto results =
      torch::autograd::grad({(output * weights.to(type)).sum()}, inputs, {}, std::nullopt, false, true);
  for (size_t i = 0; i < inputs.size(); ++i)
    if (!results[i].defined()) results[i] = at::zeros_like(inputs[i]);
  results.insert(results.begin(), output);
  return results;
}

}  // namespace

TEST_CASE("chunked KDA equals the recurrence, gradients included") {
  torch::manual_seed(1);
  for (const std::int64_t time : {1, 16, 17, 125}) {
    // From hardly any decay, through a mixture, to the strongest at every step.
    for (const double shift : {-6.0, 0.0, 20.0}) {
      const auto unit = [](const at::Tensor& x) { return x / x.norm(2, -1, true); };
      const std::vector<at::Tensor> inputs = {
          unit(torch::randn({3, time, 12})), unit(torch::randn({3, time, 12})), torch::randn({3, time, 7}),
          strongest_log_decay * (2 * torch::randn({3, time, 12}) + shift).sigmoid(), torch::rand({3, time})};
      const at::Tensor weights = torch::randn({3, time, 7});
      const auto chunked = [](const auto& x) { return chunked_kda(x[0], x[1], x[2], x[3], x[4]); };
      const auto expected = output_and_gradients(recurrent_kda, inputs, weights, at::kDouble);
      for (const auto& [type, tolerance] : {std::pair(at::kDouble, 1e-12), std::pair(at::kFloat, 2e-5)}) {
        const auto actual = output_and_gradients(chunked, inputs, weights, type);
        for (size_t i = 0; i < expected.size(); ++i) {
          INFO("time ", time, ", shift ", shift, ", result ", i);
          CHECK((actual[i] - expected[i]).abs().max().item<double>() <
                tolerance * (1 + expected[i].abs().max().item<double>()));
        }
      }
    }
  }
}

}  // namespace candle
