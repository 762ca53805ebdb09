#pragma once

#include <functional>
#include <vector>

#include "safetensors.hpp"

namespace candle {

/// What makes Adam into SOAP (Vyas et al. 2024): each matrix of weights takes its steps in the eigenbases of
/// the running second moments of its gradient's rows and columns. The buffers are the optimiser's flat ones.
class Eigenbases {
 public:
  /// Overwrites a tensor with the first process's. Eigenvectors magnify rounding, so processes that each kept
  /// their own would drift apart. It may be empty for a single process.
  using FromRoot = std::function<void(const at::Tensor&)>;

  /// For the matrices among `parameters`, which are views of `weights`.
  Eigenbases(const std::vector<at::Tensor>& parameters, const at::Tensor& weights);

  /// Turns the gradients into the bases. Now and then it renews those first, and turns `mean` with them.
  void enter(const at::Tensor& gradients, const at::Tensor& mean, int step, const FromRoot& from_root);

  /// Turns a change of the weights back.
  void leave(const at::Tensor& changes) const;

  void save(TensorFile& contents) const;
  void load(const TensorFile& contents, const Path& file);

 private:
  struct Weights {
    [[nodiscard]] at::Tensor within(const at::Tensor& buffer) const;
    void turn_in(const at::Tensor& buffer) const;
    void turn_out(const at::Tensor& buffer) const;

    std::int64_t offset;
    at::Tensor row_moments, column_moments, row_basis, column_basis;
  };

  /// With their names in a file.
  [[nodiscard]] std::map<std::string, at::Tensor> state() const;

  std::vector<Weights> matrices_;
};

}  // namespace candle
