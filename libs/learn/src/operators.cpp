#include "operators.hpp"

#include <ATen/TensorOperators.h>
#include <torch/csrc/autograd/custom_function.h>

#include "candle/core/gemm.hpp"
#include "candle/core/threads.hpp"
#include "kernels/torch_threads.hpp"

namespace candle {
namespace {
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

bool has_own_kernel(const at::Tensor& x) {
  return x.is_cpu() && x.scalar_type() == at::kFloat && x.numel() > 0;
}
bool is_transposed(const at::Tensor& x) { return x.stride(-1) != 1 && x.stride(-2) == 1; }

at::Tensor plain_product(at::Tensor a, at::Tensor b) {
  const auto operand = [](at::Tensor& x) {
    if (x.stride(-1) != 1 && x.stride(-2) != 1) x = x.clone(at::MemoryFormat::Contiguous);
    return Operand<float>{.data = x.const_data_ptr<float>(),
                          .stride = x.stride(is_transposed(x) ? -1 : -2),
                          .transposed = is_transposed(x)};
  };
  auto shape = a.sizes().vec();
  shape.back() = b.size(-1);
  at::Tensor c = a.new_empty(shape);
  const std::int64_t count = a.dim() == 3 ? a.size(0) : 1;
  const auto pieces = cut_into_pieces<float>({.a = operand(a),
                                              .b = operand(b),
                                              .c = c.data_ptr<float>(),
                                              .c_stride = c.size(-1),
                                              .rows = c.size(-2),
                                              .columns = c.size(-1),
                                              .depth = a.size(-1)},
                                             divide_up(sharing_threads(), count));
  share_among_threads(count * std::ssize(pieces), [&](std::int64_t task) {
    const std::int64_t index = task / std::ssize(pieces);
    Gemm<float> piece = pieces[task % pieces.size()];
    piece.a.data += index * a.stride(0);
    piece.b.data += index * b.stride(0);
    piece.c += index * c.stride(0);
    gemm(piece);
  });
  return c;
}

struct Product : torch::autograd::Function<Product> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& a, const at::Tensor& b) {
    context->save_for_backward({a, b});
    return plain_product(a, b);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    // A gradient is laid out like its operand, which saves a copy later.
    const auto gradient_of = [&](int input, const at::Tensor& left, const at::Tensor& right) {
      if (!context->needs_input_grad(input)) return at::Tensor();
      return is_transposed(saved[input]) ? plain_product(right.mT(), left.mT()).mT()
                                         : plain_product(left, right);
    };
    return {gradient_of(0, gradients[0], saved[1].mT()), gradient_of(1, saved[0].mT(), gradients[0])};
  }
};

/// The parts' gradients of x are added by the products that make them.
struct DenseParts : torch::autograd::Function<DenseParts> {
  static variable_list forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& weights,
                               at::IntArrayRef sizes) {
    context->save_for_backward({x, weights});
    variable_list parts;
    for (const at::Tensor& rows : weights.split_with_sizes(sizes)) parts.push_back(dense(x, rows));
    return parts;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor x = saved[0].flatten(0, -2);
    const at::Tensor d_x = at::empty_like(x);
    const at::Tensor d_weights = at::empty_like(saved[1]);
    std::int64_t first = 0;
    for (const at::Tensor& gradient : gradients) {
      const at::Tensor d_part = gradient.flatten(0, -2);
      d_x.addmm_(d_part, saved[1].narrow(0, first, d_part.size(1)), /*beta=*/first > 0 ? 1 : 0);
      d_weights.narrow(0, first, d_part.size(1)).addmm_(d_part.t(), x, /*beta=*/0);
      first += d_part.size(1);
    }
    return {d_x.view_as(saved[0]), d_weights, {}};
  }
};

struct SumOfSquares : torch::autograd::Function<SumOfSquares> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x) {
    context->save_for_backward({x});
    return x.norm(2, -1).square().sum();
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {context->get_saved_variables()[0] * (2 * gradients[0])};
  }
};

}  // namespace

at::Tensor product(const at::Tensor& a, const at::Tensor& b) {
  TORCH_CHECK((a.dim() == 2 || a.dim() == 3) && b.dim() == a.dim() && a.size(-1) == b.size(-2) &&
                  (a.dim() == 2 || a.size(0) == b.size(0)),
              "product: the sizes do not agree");
  return has_own_kernel(a) && has_own_kernel(b) ? Product::apply(a, b) : a.matmul(b);
}

at::Tensor dense(const at::Tensor& x, const at::Tensor& weights, const at::Tensor& bias) {
  const auto type = x.scalar_type();
  if (!has_own_kernel(x)) return at::linear(x, weights.to(type), bias.defined() ? bias.to(type) : bias);
  auto shape = x.sizes().vec();
  shape.back() = weights.size(0);
  const at::Tensor result = product(x.reshape({-1, x.size(-1)}), weights.t());
  return (bias.defined() ? result.add_(bias) : result).view(shape);
}

std::vector<at::Tensor> dense_parts(const at::Tensor& x, const at::Tensor& weights, at::IntArrayRef sizes) {
  if (!has_own_kernel(x)) return DenseParts::apply(x, weights.to(x.dtype()), sizes);
  variable_list parts = weights.split_with_sizes(sizes);
  for (at::Tensor& part : parts) part = dense(x, part);
  return parts;
}

at::Tensor sum_of_squares(const at::Tensor& x) { return SumOfSquares::apply(x); }

}  // namespace candle
