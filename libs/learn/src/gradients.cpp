#include "gradients.hpp"

#include <torch/csrc/autograd/function_hook.h>

#include "gpu/gpu.hpp"

namespace candle {
namespace {

struct AfterAccumulation final : torch::autograd::PostAccumulateGradHook {
  explicit AfterAccumulation(std::function<void()> what) : action(std::move(what)) {}
  void operator()(const at::Tensor& /*parameter*/) override { action(); }

  std::function<void()> action;
};

}  // namespace

GradientBuckets::GradientBuckets(const Optimiser& optimiser, const ProcessGroup& group)
    : group_(group), parameters_(optimiser.parameters()) {
  const at::Tensor& all = optimiser.gradients();
  const std::int64_t enough = std::min<std::int64_t>(1 << 21, all.numel() / 4);
  // Gradients come from the last layer first. The vectors of all layers lie together, so they come last.
  const auto vectors = std::ranges::find_if(parameters_, [](const at::Tensor& one) { return one.dim() < 2; });
  const auto add_buckets = [&](auto first, auto end) {
    std::int64_t size = 0;
    for (int count = 1; end != first; ++count) {
      const at::Tensor& parameter = *--end;
      torch::autograd::impl::set_post_acc_grad_hooks(
          parameter,
          std::make_unique<AfterAccumulation>([this, bucket = buckets_.size()] { arrived(bucket); }));
      size += parameter.numel();
      if (size < enough && end != first) continue;
      buckets_.push_back({.values = all.narrow(0, parameter.grad().storage_offset(), std::exchange(size, 0)),
                          .parameters = std::exchange(count, 0)});
    }
  };
  add_buckets(parameters_.begin(), vectors);
  add_buckets(vectors, parameters_.end());
}

GradientBuckets::~GradientBuckets() {
  for (const at::Tensor& parameter : parameters_)
    torch::autograd::impl::set_post_acc_grad_hooks(parameter, {});
}

void GradientBuckets::expect_last_pass() {
  last_pass_ = true;
  for (Bucket& bucket : buckets_) bucket.awaited = bucket.parameters;
}

void GradientBuckets::arrived(size_t bucket) {
  if (!last_pass_) return;
  --buckets_[bucket].awaited;
  while (sent_.size() < buckets_.size() && buckets_[sent_.size()].awaited == 0)
    sent_.push_back(group_.start_sum(buckets_[sent_.size()].values));
}

void GradientBuckets::finish() {
  last_pass_ = false;
  while (sent_.size() < buckets_.size()) sent_.push_back(group_.start_sum(buckets_[sent_.size()].values));
  for (const auto& wait : std::exchange(sent_, {})) wait();
}

at::Tensor Backpropagation::run_directly(const Batch& batch, double share) const {
  const at::Tensor losses = network_.losses(batch) * share;
  losses.sum().backward();
  return losses.detach();
}

at::Tensor Backpropagation::run(const Batch& batch, double share) {
  // The first run lets the libraries set themselves up, which they may not do while a graph is recorded.
  if (!as_graphs_ || graphs_.try_emplace(share).second) return run_directly(batch, share);
  Graph& graph = graphs_.at(share);
  if (!graph.replay) {
    for (const at::Tensor& input : batch) graph.inputs.push_back(at::empty_like(input));
    graph.replay = gpu::record_graph([&] { graph.losses = run_directly(graph.inputs, share); });
  }
  for (size_t input = 0; input < batch.size(); ++input) graph.inputs[input].copy_(batch[input]);
  graph.replay();
  return graph.losses;
}

}  // namespace candle
