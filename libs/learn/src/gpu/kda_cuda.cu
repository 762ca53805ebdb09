// The fused KDA kernel's CUDA back end. A block takes one head, a warp stands for a vector register, and the
// products run on tensor cores in TF32, with the state in floats.
#include <cuda_bf16.h>
#include <mma.h>

#include <type_traits>

#include "gpu/kda_cuda.hpp"

namespace candle {
namespace {
namespace wmma = nvcuda::wmma;

#define CANDLE_KERNEL __device__ __forceinline__

using Lanes = float;
constexpr int lanes = 32;
constexpr int warps = 16;

CANDLE_KERNEL int lane() { return threadIdx.x % lanes; }
CANDLE_KERNEL int worker() { return threadIdx.x / lanes; }
CANDLE_KERNEL int workers() { return warps; }
CANDLE_KERNEL void synchronise() { __syncthreads(); }

CANDLE_KERNEL float splat(float value) { return value; }
CANDLE_KERNEL float load(const float* from) { return from[lane()]; }
CANDLE_KERNEL float load(const Bfloat16* from) {
  return __bfloat162float(__ushort_as_bfloat16(from[lane()]));
}
CANDLE_KERNEL void store(float value, float* to) { to[lane()] = value; }
CANDLE_KERNEL void store(float value, Bfloat16* to) {
  to[lane()] = __bfloat16_as_ushort(__float2bfloat16(value));
}
CANDLE_KERNEL void prefetch(const void* /*from*/) {}
CANDLE_KERNEL float exponential(float x) { return __expf(x); }

CANDLE_KERNEL float total(float value) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

template <class Use, bool Transposed>
CANDLE_KERNEL auto operand(const float* from, int stride) {
  using Order = std::conditional_t<Transposed, wmma::col_major, wmma::row_major>;
  wmma::fragment<Use, 16, 16, 8, wmma::precision::tf32, Order> tile;
  wmma::load_matrix_sync(tile, from, stride);
  for (int i = 0; i < tile.num_elements; ++i) tile.x[i] = wmma::__float_to_tf32(tile.x[i]);
  return tile;
}

/// Every size is a multiple of 16, and every matrix starts at a multiple of 32 bytes.
template <bool TransposeA, bool TransposeB>
CANDLE_KERNEL void multiply(const float* a, const float* b, float* c, int rows, int columns, int depth,
                            bool add) {
  for (int tile = worker() * 16; tile < rows / 16 * columns; tile += warps * 16) {
    const int row = tile / columns * 16;
    const int column = tile % columns;
    wmma::fragment<wmma::accumulator, 16, 16, 8, float> sum;
    if (add)
      wmma::load_matrix_sync(sum, c + row * columns + column, columns, wmma::mem_row_major);
    else
      wmma::fill_fragment(sum, 0.0F);
    for (int k = 0; k < depth; k += 8)
      wmma::mma_sync(
          sum,
          operand<wmma::matrix_a, TransposeA>(a + (TransposeA ? k * rows + row : row * depth + k),
                                              TransposeA ? rows : depth),
          operand<wmma::matrix_b, TransposeB>(b + (TransposeB ? column * depth + k : k * columns + column),
                                              TransposeB ? depth : columns),
          sum);
    wmma::store_matrix_sync(c + row * columns + column, sum, columns, wmma::mem_row_major);
  }
}

#include "kernels/kda_forward.hpp"
// Second, since it builds on the first.
#include "kernels/kda_backward.hpp"

template <class Real, bool InShared>
__global__ void __launch_bounds__(warps* lanes) kda_kernel(const KdaArrays<Real> arrays, float* workspaces) {
  extern __shared__ __align__(128) float shared[];
  run_head(arrays, blockIdx.x, InShared ? shared : workspaces + blockIdx.x * arrays.workspace());
}

template <class Real>
cudaError_t launch(const KdaArrays<Real>& arrays, float* workspaces, cudaStream_t stream) {
  const auto kernel = workspaces == nullptr ? kda_kernel<Real, true> : kda_kernel<Real, false>;
  const int bytes = workspaces == nullptr ? static_cast<int>(arrays.workspace() * sizeof(float)) : 0;
  kernel<<<arrays.windows * arrays.heads, warps * lanes, bytes, stream>>>(arrays, workspaces);
  return cudaGetLastError();
}

}  // namespace

bool fits_shared_memory(std::size_t floats) {
  // A process has one GPU. A kernel must ask for more than the usual 48 KB.
  static const int most_bytes = [] {
    int device = 0;
    int bytes = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    cudaFuncSetAttribute(kda_kernel<float, true>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    cudaFuncSetAttribute(kda_kernel<Bfloat16, true>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    return bytes;
  }();
  return floats * sizeof(float) <= static_cast<std::size_t>(most_bytes);
}

cudaError_t launch_kda(const KdaArrays<float>& arrays, float* workspaces, cudaStream_t stream) {
  return launch(arrays, workspaces, stream);
}

cudaError_t launch_kda(const KdaArrays<Bfloat16>& arrays, float* workspaces, cudaStream_t stream) {
  return launch(arrays, workspaces, stream);
}

}  // namespace candle
