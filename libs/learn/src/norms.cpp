#include "norms.hpp"

#include <ATen/TensorOperators.h>
#include <c10/core/DeviceGuard.h>
#include <torch/csrc/autograd/custom_function.h>

#include "gpu/gpu.hpp"

namespace candle {
namespace {
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;
using Optional = std::optional<at::Tensor>;

template <class Value>
Value* values_of(const at::Tensor& tensor) {
  return tensor.defined() ? static_cast<Value*>(tensor.data_ptr()) : nullptr;
}

gpu::NormArrays arrays_of(const at::Tensor& sum, const at::Tensor& gain) {
  return {.windows = static_cast<int>(sum.size(0)),
          .time = static_cast<int>(sum.size(1)),
          .width = static_cast<int>(sum.size(2)),
          .gain = values_of<float>(gain),
          .sum = values_of<float>(sum)};
}

struct FusedNorm : torch::autograd::Function<FusedNorm> {
  static variable_list forward(AutogradContext* context, const at::Tensor& stream, const Optional& branch,
                               const Optional& gain, const Optional& bias) {
    const c10::DeviceGuard device(stream.device());
    const at::Tensor sum = branch ? at::empty_like(stream) : stream.view_as(stream);
    const at::Tensor normed = at::empty_like(stream, at::kBFloat16);
    gpu::NormArrays arrays = arrays_of(sum, gain.value_or(at::Tensor()));
    arrays.stream = values_of<float>(stream);
    arrays.branch = values_of<gpu::Bfloat16>(branch.value_or(at::Tensor()));
    arrays.bias = values_of<float>(bias.value_or(at::Tensor()));
    arrays.normed = values_of<gpu::Bfloat16>(normed);
    gpu::run_norm(arrays);
    context->save_for_backward({sum, gain.value_or(at::Tensor())});
    context->saved_data["has_branch"] = branch.has_value();
    return {sum, normed};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& sum = saved[0];
    const c10::DeviceGuard device(sum.device());
    const at::Tensor d_sum = gradients[0].contiguous();
    const at::Tensor d_normed = gradients[1].contiguous();
    const at::Tensor d_stream = at::empty_like(sum);
    const at::Tensor d_branch =
        context->saved_data["has_branch"].toBool() ? at::empty_like(d_normed) : at::Tensor();
    const at::Tensor of_windows = sum.new_empty({sum.size(0), 2, sum.size(2)});
    gpu::NormArrays arrays = arrays_of(sum, saved[1]);
    arrays.d_sum = values_of<float>(d_sum);
    arrays.d_normed = values_of<gpu::Bfloat16>(d_normed);
    arrays.d_stream = values_of<float>(d_stream);
    arrays.d_branch = values_of<gpu::Bfloat16>(d_branch);
    arrays.d_gain_and_bias = values_of<float>(of_windows);
    gpu::run_norm(arrays);
    if (!saved[1].defined()) return {d_stream, d_branch, {}, {}};
    const at::Tensor d_gain_and_bias = of_windows.sum(0);
    return {d_stream, d_branch, d_gain_and_bias[0], d_gain_and_bias[1]};
  }
};

}  // namespace

Normed composed_norm(const NormInputs& inputs) {
  const at::Tensor sum = inputs.branch.defined() ? inputs.stream + inputs.branch : inputs.stream;
  if (!inputs.gain.defined())
    return {.sum = sum, .normed = sum * (sum.square().mean(-1, true) + norm_epsilon).rsqrt()};
  const at::Tensor centred = sum - sum.mean(1, true);
  const at::Tensor scale = (centred.square().mean(1, true) + norm_epsilon).rsqrt() * inputs.gain;
  return {.sum = sum, .normed = at::addcmul(inputs.bias, centred, scale)};
}

Normed fused_norm(const NormInputs& inputs) {
  TORCH_CHECK(inputs.stream.size(2) % gpu::pack == 0, "fused_norm: unfit width");
  const auto as = [](const at::Tensor& values, at::ScalarType type) {
    return values.defined() ? Optional(values.to(type).contiguous()) : std::nullopt;
  };
  const variable_list results =
      FusedNorm::apply(inputs.stream.to(at::kFloat).contiguous(), as(inputs.branch, at::kBFloat16),
                       as(inputs.gain, at::kFloat), as(inputs.bias, at::kFloat));
  return {.sum = results[0], .normed = results[1]};
}

}  // namespace candle
