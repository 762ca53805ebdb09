#include <ATen/cuda/CUDAGraph.h>

#include <memory>

#include "gpu/gpu.hpp"

namespace candle::gpu {

bool has_kernels() { return true; }

std::function<void()> record_graph(const std::function<void()>& work) {
  const auto graph = std::make_shared<at::cuda::CUDAGraph>();
  c10::cuda::getCurrentCUDAStream().synchronize();
  // The prefetching threads go on copying meanwhile.
  graph->capture_begin(at::cuda::graph_pool_handle(), cudaStreamCaptureModeThreadLocal);
  work();
  graph->capture_end();
  return [graph] { graph->replay(); };
}

}  // namespace candle::gpu
