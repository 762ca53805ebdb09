// The fused KDA kernel's CUDA back end.
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>

#include "gpu/gpu.hpp"
#include "gpu/kda_warps.cuh"

namespace candle::warps {
namespace {

#include "kernels/kda_forward.hpp"
// Second, since it builds on the first.
#include "kernels/kda_backward.hpp"

/// The paper's heads get a kernel whose loops and addresses the compiler knows.
constexpr int usual_heads = 4;
constexpr int usual_size = 128;

template <class Real, bool Forward>
__global__ void __launch_bounds__(threads) usual_kernel(KdaArrays<Real> arrays) {
  extern __shared__ __align__(16) float shared[];
  arrays.heads = usual_heads;
  arrays.size = usual_size;
  __builtin_assume((arrays.d_output == nullptr) == Forward);
  run_head(arrays, blockIdx.x, shared);
}

template <class Real>
__global__ void __launch_bounds__(threads) any_kernel(const KdaArrays<Real> arrays, float* workspaces) {
  extern __shared__ __align__(16) float shared[];
  run_head(arrays, blockIdx.x,
           workspaces == nullptr ? shared : workspaces + blockIdx.x * arrays.workspace(padding));
}

template <class Real>
void queue(const KdaArrays<Real>& arrays) {
  const c10::cuda::CUDAStream stream = c10::cuda::getCurrentCUDAStream();
  const int blocks = arrays.windows * arrays.heads;
  const std::size_t bytes = arrays.workspace(padding) * sizeof(float);
  int most = 0;
  C10_CUDA_CHECK(
      cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, stream.device_index()));
  const bool fits = bytes <= static_cast<std::size_t>(most);
  const auto launch = [&](auto kernel, auto... arguments) {
    C10_CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    kernel<<<blocks, threads, fits ? bytes : 0, stream>>>(arrays, arguments...);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  };
  // LibTorch's allocator reuses memory in stream order, so it may be given back while the kernel waits.
  const c10::DataPtr workspaces = c10::cuda::CUDACachingAllocator::get()->allocate(fits ? 0 : blocks * bytes);
  if (fits && arrays.heads == usual_heads && arrays.size == usual_size)
    launch(arrays.d_output == nullptr ? usual_kernel<Real, true> : usual_kernel<Real, false>);
  else
    launch(any_kernel<Real>, static_cast<float*>(workspaces.get()));
}

}  // namespace
}  // namespace candle::warps

namespace candle::gpu {

void run_kda(const KdaArrays<float>& arrays) { warps::queue(arrays); }
void run_kda(const KdaArrays<Bfloat16>& arrays) { warps::queue(arrays); }

}  // namespace candle::gpu
