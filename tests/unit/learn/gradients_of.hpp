#pragma once

#include <torch/autograd.h>
#include <torch/types.h>

namespace candle {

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

}  // namespace candle
