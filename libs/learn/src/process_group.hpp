#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <string>

#include "candle/cluster/launch.hpp"

namespace candle {

/// The processes that train one model together, joined by c10d: NCCL for tensors on GPUs, and Gloo for the
/// rest. One process alone opens no socket.
class ProcessGroup {
 public:
  explicit ProcessGroup(const Launch& launch);
  ~ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;

  [[nodiscard]] int rank() const { return launch_.rank; }
  [[nodiscard]] int size() const { return launch_.size; }
  [[nodiscard]] bool is_root() const { return launch_.rank == 0; }

  /// Every process calls it once, when it knows its device. From then on, a process that is silent for
  /// `timeout` seconds counts as dead.
  void settle(at::Device device, double timeout);

  /// Returns a function that waits for the sum. Sums must start in the same order on all processes.
  [[nodiscard]] std::function<void()> start_sum(const at::Tensor& values) const;
  void sum(const at::Tensor& values) const { start_sum(values)(); }

  /// Every process runs `step`, which must not communicate. If it throws on any, it throws on all, and the
  /// user reads the message once.
  void agree(const std::function<void()>& step) const;

 private:
  struct Backend;
  Launch launch_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace candle
