#include "batch.hpp"

#include <torch/types.h>

namespace candle {

at::Tensor to_tensor(const Matrix& matrix) {
  at::Tensor tensor = torch::empty({matrix.rows(), matrix.cols()});
  Matrix::Map(tensor.data_ptr<float>(), matrix.rows(), matrix.cols()) = matrix;
  return tensor;
}

Matrix to_matrix(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.contiguous();
  return Matrix::Map(dense.const_data_ptr<float>(), dense.size(0), dense.size(1));
}

Physics Physics::of(const Matrix& gain, const RowSpace& space) {
  const Matrix scaled = gain / space.scale;
  const Matrix whitener = space.whitener();
  const Matrix left = space.left.cast<float>();
  const auto as_batch = [](const Matrix& matrix) { return to_tensor(matrix).unsqueeze(0); };
  return {.gain = as_batch(scaled),
          .whitener = as_batch(whitener),
          .row_basis = as_batch(multiply(whitener, scaled)),
          .range_projector = as_batch(multiply(left, left.transpose()))};
}

StandardisedEeg::StandardisedEeg(const Matrix& eeg) {
  const Eigen::MatrixXd centred = (eeg.colwise() - eeg.rowwise().mean().eval()).cast<double>();
  deviation = centred.norm() / std::sqrt(centred.size());
  values = to_tensor((centred.transpose() / (deviation > 0 ? deviation : 1)).cast<float>()).unsqueeze(0);
}

Batch BatchMaker::make(std::span<const Window> windows) {
  std::vector<Batch> singles;
  for (const Window& window : windows) {
    const RowSpace& space = spaces_.try_emplace(window.head, window.gain).first->second;
    const StandardisedEeg eeg(window.eeg);
    singles.push_back(
        {.physics = Physics::of(window.gain, space),
         .eeg = eeg.values,
         .activity = to_tensor(window.activity.transpose() * (space.scale / eeg.deviation)).unsqueeze(0)});
  }
  const auto joined = [&](const auto& part) {
    std::vector<at::Tensor> parts;
    parts.reserve(singles.size());
    for (const Batch& single : singles) parts.push_back(part(single));
    return at::cat(parts);
  };
  const auto of_physics = [&](at::Tensor Physics::* part) {
    return joined([&](const Batch& single) { return single.physics.*part; });
  };
  return {.physics = {.gain = of_physics(&Physics::gain),
                      .whitener = of_physics(&Physics::whitener),
                      .row_basis = of_physics(&Physics::row_basis),
                      .range_projector = of_physics(&Physics::range_projector)},
          .eeg = joined(std::mem_fn(&Batch::eeg)),
          .activity = joined(std::mem_fn(&Batch::activity))};
}

}  // namespace candle
