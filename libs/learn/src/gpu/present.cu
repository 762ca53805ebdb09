#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDAException.h>

#include <memory>

#include "gpu/gpu.hpp"
#include "gpu/kda_cuda.hpp"

namespace candle::gpu {
namespace {

template <class Real>
void queue_kda(const KdaArrays<Real>& arrays) {
  // LibTorch's allocator reuses memory in stream order, so it may be given back while the kernel waits.
  c10::DataPtr workspaces;
  if (!fits_shared_memory(arrays.workspace()))
    workspaces = c10::cuda::CUDACachingAllocator::get()->allocate(sizeof(float) * arrays.workspace() *
                                                                  arrays.windows * arrays.heads);
  C10_CUDA_CHECK(
      launch_kda(arrays, static_cast<float*>(workspaces.get()), c10::cuda::getCurrentCUDAStream()));
}

}  // namespace

void run_kda(const KdaArrays<float>& arrays) { queue_kda(arrays); }
void run_kda(const KdaArrays<std::uint16_t>& arrays) { queue_kda(arrays); }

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
