#include "attention.hpp"

#include <ATen/TensorOperators.h>
#include <c10/core/DeviceGuard.h>
#include <torch/csrc/autograd/custom_function.h>

#include "gpu/gpu.hpp"
#include "operators.hpp"

namespace candle {
namespace {
using gpu::Pointwise;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

std::int64_t in_whole_packs(std::int64_t count) { return (count + gpu::pack - 1) / gpu::pack * gpu::pack; }

/// A last pack that is not full reaches into the rows' padding.
void run(Pointwise step, const variable_list& tensors) {
  gpu::Operands operands{};
  for (size_t i = 0; i < tensors.size(); ++i)
    operands.at(i) = {static_cast<gpu::Bfloat16*>(tensors[i].data_ptr()),
                      static_cast<int>(tensors[i].stride(1))};
  const at::Tensor& first = tensors.front();
  gpu::run_pointwise(step, first.size(0) * first.size(1), static_cast<int>(in_whole_packs(first.size(2))),
                     operands);
}

/// a b', with rows padded to whole packs, without which cuBLAS takes slower kernels.
at::Tensor all_pairs(const at::Tensor& a, const at::Tensor& b) {
  at::Tensor pairs = a.new_empty({a.size(0), a.size(1), in_whole_packs(b.size(1))}).narrow(2, 0, b.size(1));
  return at::bmm_out(pairs, a, b.mT());
}

struct FusedAttention : torch::autograd::Function<FusedAttention> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& u_and_v, const at::Tensor& query,
                            const at::Tensor& key) {
    const c10::DeviceGuard device(query.device());
    const variable_list halves = u_and_v.chunk(2, 2);
    const at::Tensor value = u_and_v.new_empty(halves[1].sizes());
    run(Pointwise::silu, {halves[1], value});
    const at::Tensor weights = all_pairs(query, key);
    run(Pointwise::squared_relu, {weights});
    const at::Tensor mixed = weights.bmm(value);
    at::Tensor output = at::empty_like(mixed);
    run(Pointwise::gate, {halves[0], mixed, output});
    context->save_for_backward({u_and_v, query, key, value, weights, mixed});
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto [u_and_v, query, key, value, weights, mixed] =
        std::tie(saved[0], saved[1], saved[2], saved[3], saved[4], saved[5]);
    const c10::DeviceGuard device(query.device());
    const variable_list halves = u_and_v.chunk(2, 2);
    const at::Tensor d_u_and_v = at::empty_like(u_and_v);
    variable_list d_halves = d_u_and_v.chunk(2, 2);
    const at::Tensor d_mixed = at::empty_like(mixed);
    run(Pointwise::d_gate, {halves[0], mixed, gradients[0].contiguous(), d_halves[0], d_mixed});
    at::bmm_out(d_halves[1], weights.mT(), d_mixed);
    run(Pointwise::d_silu, {halves[1], d_halves[1]});
    const at::Tensor d_scores = all_pairs(d_mixed, value);
    run(Pointwise::d_squared_relu, {weights, d_scores});
    return {d_u_and_v, d_scores.bmm(key), d_scores.mT().bmm(query)};
  }
};

}  // namespace

at::Tensor composed_attention(const at::Tensor& u_and_v, const at::Tensor& query, const at::Tensor& key) {
  const variable_list halves = at::silu(u_and_v).chunk(2, -1);
  return halves[0] * product(product(query, key.mT()).relu().square(), halves[1]);
}

at::Tensor fused_attention(const at::Tensor& u_and_v, const at::Tensor& query, const at::Tensor& key) {
  TORCH_CHECK(u_and_v.size(2) / 2 % gpu::pack == 0, "fused_attention: unfit width");
  const auto half = [](const at::Tensor& values) { return values.to(at::kBFloat16).contiguous(); };
  return FusedAttention::apply(half(u_and_v), half(query), half(key));
}

}  // namespace candle
