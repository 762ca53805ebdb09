#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/Stream.h>

#include <vector>

#include "candle/cluster/launch.hpp"
#include "candle/core/config.hpp"

namespace candle {

/// Where this process trains, as `train.device` has it: the CPU, or the GPU of its place on the node. The
/// thread that makes it then queues its work there.
class TrainingDevice {
 public:
  TrainingDevice(const Config& config, const Launch& launch);

  [[nodiscard]] at::Device get() const { return stream_.device(); }
  [[nodiscard]] bool is_gpu() const { return get().is_cuda(); }

  /// For any thread; the copies run beside the training.
  [[nodiscard]] std::vector<at::Tensor> upload(std::vector<at::Tensor> tensors) const;

  /// Waits for all that was queued, so that other threads may read its results.
  void finish() const;

 private:
  c10::Stream stream_;
};

}  // namespace candle
