#pragma once

#include <functional>
#include <map>

#include "network.hpp"
#include "optimiser.hpp"
#include "process_group.hpp"

namespace candle {

/// Sums the gradients over the processes, each bucket of them as soon as the backward pass has filled it.
class GradientBuckets {
 public:
  GradientBuckets(const Optimiser& optimiser, const ProcessGroup& group);
  ~GradientBuckets();
  GradientBuckets(const GradientBuckets&) = delete;
  GradientBuckets& operator=(const GradientBuckets&) = delete;

  /// The next backward pass is the step's last.
  void expect_last_pass();

  /// Sends what no backward pass has, and waits for the sums.
  void finish();

 private:
  struct Bucket {
    at::Tensor values;
    int parameters = 0;
    int awaited = 0;
  };
  void arrived(size_t bucket);

  const ProcessGroup& group_;
  std::vector<at::Tensor> parameters_;
  std::vector<Bucket> buckets_;  ///< in the order in which every process sends them
  std::vector<std::function<void()>> sent_;
  bool last_pass_ = false;
};

/// A forward and a backward pass, which add to the gradients. With `as_graphs`, each size of batch is run
/// once, then recorded as a CUDA graph and replayed.
class Backpropagation {
 public:
  Backpropagation(const Network& network, bool as_graphs) : network_(network), as_graphs_(as_graphs) {}

  [[nodiscard]] bool uses_graphs() const { return as_graphs_; }

  /// Returns the losses times `share`, the batch's share of the step's windows.
  at::Tensor run(const Batch& batch, double share);

 private:
  struct Graph {
    Batch inputs;
    at::Tensor losses;
    std::function<void()> replay;
  };
  [[nodiscard]] at::Tensor run_directly(const Batch& batch, double share) const;

  const Network& network_;
  bool as_graphs_;
  std::map<double, Graph> graphs_;  ///< by share
};

}  // namespace candle
