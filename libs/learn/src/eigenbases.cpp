#include "eigenbases.hpp"

#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_eigh.h>

#include <algorithm>
#include <array>

#include "operators.hpp"

namespace candle {

at::Tensor Eigenbases::Weights::within(const at::Tensor& buffer) const {
  return buffer.as_strided({row_basis.size(0), column_basis.size(0)}, {column_basis.size(0), 1}, offset);
}

void Eigenbases::Weights::turn_in(const at::Tensor& buffer) const {
  const at::Tensor matrix = within(buffer);
  matrix.copy_(product(product(row_basis.t(), matrix), column_basis));
}

void Eigenbases::Weights::turn_out(const at::Tensor& buffer) const {
  const at::Tensor matrix = within(buffer);
  matrix.copy_(product(product(row_basis, matrix), column_basis.t()));
}

Eigenbases::Eigenbases(const std::vector<at::Tensor>& parameters, const at::Tensor& weights) {
  for (const at::Tensor& parameter : parameters) {
    if (parameter.dim() != 2) continue;
    const at::Tensor rows = at::eye(parameter.size(0), weights.options());
    const at::Tensor columns = at::eye(parameter.size(1), weights.options());
    matrices_.push_back({parameter.storage_offset(), rows.mul(0), columns.mul(0), rows, columns});
  }
}

void Eigenbases::enter(const at::Tensor& gradients, const at::Tensor& mean, int step,
                       const FromRoot& from_root) {
  constexpr double memory = 0.99;
  constexpr int renewal = 40;  // steps
  for (const Weights& matrix : matrices_) {
    const at::Tensor gradient = matrix.within(gradients);
    matrix.row_moments.addmm_(gradient, gradient.t(), memory);
    matrix.column_moments.addmm_(gradient.t(), gradient, memory);
    if (step % renewal == 0) {
      const auto eigenvectors = [](const at::Tensor& moments) {
        return std::get<1>(at::linalg_eigh(
            moments.div(moments.trace().add(1e-30)).add(at::eye(moments.size(0), moments.options()), 1e-7)));
      };
      matrix.turn_out(mean);
      matrix.row_basis.copy_(eigenvectors(matrix.row_moments));
      matrix.column_basis.copy_(eigenvectors(matrix.column_moments));
      if (from_root) std::ranges::for_each(std::array{matrix.row_basis, matrix.column_basis}, from_root);
      matrix.turn_in(mean);
    }
    matrix.turn_in(gradients);
  }
}

void Eigenbases::leave(const at::Tensor& changes) const {
  for (const Weights& matrix : matrices_) matrix.turn_out(changes);
}

std::map<std::string, at::Tensor> Eigenbases::state() const {
  std::map<std::string, at::Tensor> named;
  for (const Weights& matrix : matrices_)
    for (int part = 0; const at::Tensor& tensor :
                       {matrix.row_moments, matrix.column_moments, matrix.row_basis, matrix.column_basis})
      named[fmt::format("optimiser.bases.{}.{}", matrix.offset, part++)] = tensor;
  return named;
}

void Eigenbases::save(TensorFile& contents) const { contents.tensors.merge(state()); }

void Eigenbases::load(const TensorFile& contents, const Path& file) {
  for (const auto& [name, tensor] : state()) tensor.copy_(contents.tensor(name, tensor.sizes(), file));
}

}  // namespace candle
