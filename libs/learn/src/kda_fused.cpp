#include <c10/core/DeviceGuard.h>
#include <torch/csrc/autograd/custom_function.h>

#include "gpu/gpu.hpp"
#include "kda.hpp"

namespace candle {
namespace {
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// `saved` is the five inputs and the chunks. `results` is the output, or with `d_output` the five gradients.
template <class Real>
KdaArrays<Real> arrays_of(const variable_list& saved, const at::Tensor& d_output,
                          const variable_list& results) {
  const auto reals = [](const at::Tensor& tensor) { return static_cast<Real*>(tensor.data_ptr()); };
  const at::Tensor& beta = saved[3];
  KdaArrays<Real> arrays{.windows = static_cast<int>(beta.size(0)),
                         .time = static_cast<int>(beta.size(1)),
                         .heads = static_cast<int>(beta.size(2)),
                         .size = static_cast<int>(saved[2].size(2) / beta.size(2)),
                         .projected = reals(saved[0]),
                         .taps = saved[1].data_ptr<float>(),
                         .decay = reals(saved[2]),
                         .beta = beta.data_ptr<float>(),
                         .gate = reals(saved[4]),
                         .saved = saved[5].defined() ? reals(saved[5]) : nullptr};
  if (!d_output.defined()) {
    arrays.output = reals(results[0]);
    return arrays;
  }
  arrays.d_output = reals(d_output);
  arrays.d_projected = reals(results[0]);
  arrays.d_taps = results[1].data_ptr<float>();
  arrays.d_decay = reals(results[2]);
  arrays.d_beta = results[3].data_ptr<float>();
  arrays.d_gate = reals(results[4]);
  return arrays;
}

void run(const variable_list& saved, const at::Tensor& d_output, const variable_list& results) {
  const c10::DeviceGuard device(saved[0].device());
  if (saved[0].is_cpu())
    run_kda(arrays_of<float>(saved, d_output, results));
  else if (saved[0].scalar_type() == at::kFloat)
    gpu::run_kda(arrays_of<float>(saved, d_output, results));
  else
    gpu::run_kda(arrays_of<gpu::Bfloat16>(saved, d_output, results));
}

struct FusedKda : torch::autograd::Function<FusedKda> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& projected, const at::Tensor& taps,
                            const at::Tensor& decay, const at::Tensor& beta, const at::Tensor& gate,
                            bool with_gradients) {
    variable_list saved = {projected, taps, decay, beta, gate, {}};
    const KdaArrays<float> shape = arrays_of<float>(saved, {}, {decay});
    if (with_gradients)
      saved.back() =
          decay.new_empty({shape.windows, shape.heads, shape.chunks(), shape.saved_rows(), shape.size});
    at::Tensor output = decay.new_empty(decay.sizes());
    run(saved, {}, {output});
    context->save_for_backward(saved);
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto like = [&](int input) { return saved[input].new_empty(saved[input].sizes()); };
    variable_list results = {like(0),
                             saved[1].new_zeros({saved[0].size(0), convolution_width, saved[1].size(1)}),
                             like(2), like(3), like(4)};
    run(saved, gradients[0].contiguous(), results);
    results[1] = results[1].sum(0);
    results.emplace_back();
    return results;
  }
};

}  // namespace

at::Tensor fused_kda(const KdaInputs& inputs) {
  const auto given = inputs.projected.scalar_type();
  const auto type = inputs.projected.is_cuda() && given == at::kBFloat16 ? given : at::kFloat;
  const auto as = [](const at::Tensor& values, at::ScalarType wanted) {
    return values.to(wanted).contiguous();
  };
  TORCH_CHECK(inputs.decay.size(2) % (inputs.beta.size(2) * kda_grain) == 0, "fused_kda: unfit head size");
  return FusedKda::apply(as(inputs.projected, type), as(inputs.taps, at::kFloat), as(inputs.decay, type),
                         as(inputs.beta, at::kFloat), as(inputs.gate, type), at::GradMode::is_enabled())
      .to(given);
}

}  // namespace candle
