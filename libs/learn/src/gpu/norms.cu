// Each kernel goes twice over what it normalises together: for the sums, and then, from the cache, for the
// results.
#include <c10/cuda/CUDAStream.h>

#include "gpu/packs.cuh"

namespace candle::gpu {
namespace {

constexpr int quad = 4;
using Quad = Pack<quad>;

/// The first visit of a value makes the sum.
template <bool Forward>
__device__ Quad first_visit(const NormArrays& arrays, std::size_t at) {
  if (!Forward || arrays.branch == nullptr) return load_pack<quad>(arrays.sum + at);
  Quad sum = load_pack<quad>(arrays.stream + at);
  const Quad branch = load_pack<quad>(arrays.branch + at);
  for (int i = 0; i < quad; ++i) sum[i] += branch[i];
  store_pack(sum, arrays.sum + at);
  return sum;
}

template <bool Forward>
__device__ Quad gradient(const NormArrays& arrays, std::size_t at) {
  return Forward ? Quad{} : load_pack<quad>(arrays.d_normed + at);
}

/// `value(i, x, d_normed)` is the normed value, or in the backward pass the norm's part of the gradient.
template <bool Forward, class Value>
__device__ void second_visit(const NormArrays& arrays, std::size_t at, const Value& value) {
  const Quad x = load_pack<quad>(arrays.sum + at);
  const Quad d_normed = gradient<Forward>(arrays, at);
  Quad result = Forward ? Quad{} : load_pack<quad>(arrays.d_sum + at);
  for (int i = 0; i < quad; ++i) result[i] += value(i, x[i], d_normed[i]);
  if (Forward) return store_pack(result, arrays.normed + at);
  store_pack(result, arrays.d_stream + at);
  if (arrays.d_branch != nullptr) store_pack(result, arrays.d_branch + at);
}

constexpr int steps_a_block = 8;

/// A warp takes one step.
template <bool Forward>
__global__ void rms_norm_kernel(const NormArrays arrays) {
  const std::size_t step = static_cast<std::size_t>(blockIdx.x) * steps_a_block + threadIdx.y;
  if (step >= static_cast<std::size_t>(arrays.windows) * arrays.time) return;
  float squares = 0;
  float products = 0;
  for (int column = threadIdx.x * quad; column < arrays.width; column += 32 * quad) {
    const Quad x = first_visit<Forward>(arrays, step * arrays.width + column);
    const Quad d_normed = gradient<Forward>(arrays, step * arrays.width + column);
    for (int i = 0; i < quad; ++i) {
      squares += x[i] * x[i];
      products += x[i] * d_normed[i];
    }
  }
  const float scale = rsqrtf(warp_sum(squares) / arrays.width + norm_epsilon);
  const float along = warp_sum(products) / arrays.width * scale * scale;
  for (int column = threadIdx.x * quad; column < arrays.width; column += 32 * quad)
    second_visit<Forward>(arrays, step * arrays.width + column,
                          [&](int, float x, float d) { return scale * (Forward ? x : d - along * x); });
}

constexpr int quads_a_block = 8;
constexpr int time_warps = 16;
constexpr int steps_at_once = time_warps * 32 / quads_a_block;

/// A block takes a few features of one window.
template <bool Forward>
__global__ void __launch_bounds__(time_warps * 32, 2) time_norm_kernel(const NormArrays arrays) {
  const int column = (blockIdx.y * quads_a_block + threadIdx.x) * quad;
  const int end = column < arrays.width ? arrays.time : 0;
  const auto place = [&](int step) {
    return (static_cast<std::size_t>(blockIdx.x) * arrays.time + step) * arrays.width + column;
  };
  // Squares are taken about the first value, so that a large mean does not swamp the variance.
  const Quad origin = end > 0 ? first_visit<Forward>(arrays, place(0)) : Quad{};
  constexpr int kinds = Forward ? 2 : 4;
  Quad sums[4] = {};  // of x, its square, d_normed, and its product with x
#pragma unroll 2
  for (int step = threadIdx.y; step < end; step += steps_at_once) {
    const Quad x = first_visit<Forward>(arrays, place(step));
    const Quad d_normed = gradient<Forward>(arrays, place(step));
    for (int i = 0; i < quad; ++i) {
      const float offset = x[i] - origin[i];
      sums[0][i] += offset;
      sums[1][i] += offset * offset;
      sums[2][i] += d_normed[i];
      sums[3][i] += d_normed[i] * offset;
    }
  }
  __shared__ Quad of_warp[kinds][time_warps][quads_a_block];
  for (int kind = 0; kind < kinds; ++kind) {
    for (int i = 0; i < quad; ++i) sums[kind][i] = warp_sum(sums[kind][i], quads_a_block);
    of_warp[kind][threadIdx.y * quads_a_block / 32][threadIdx.x] = sums[kind];
  }
  __syncthreads();
  if (end == 0) return;
  for (int kind = 0; kind < kinds; ++kind) {
    sums[kind] = {};
    for (int warp = 0; warp < time_warps; ++warp)
      for (int i = 0; i < quad; ++i) sums[kind][i] += of_warp[kind][warp][threadIdx.x][i];
  }

  const float share = 1.0F / arrays.time;
  Quad mean, slope, along, constant;
  for (int i = 0; i < quad; ++i) {
    const float offset = sums[0][i] * share;
    const float scale = rsqrtf(fmaxf(sums[1][i] * share - offset * offset, 0) + norm_epsilon);
    const float d_gain = (sums[3][i] - offset * sums[2][i]) * scale;
    mean[i] = origin[i] + offset;
    slope[i] = scale * arrays.gain[column + i];
    along[i] = d_gain * share * scale;
    constant[i] = Forward ? arrays.bias[column + i] : sums[2][i] * share;
    if (Forward || threadIdx.y > 0) continue;
    float* const to = arrays.d_gain_and_bias + 2 * blockIdx.x * arrays.width + column + i;
    to[0] = d_gain;
    to[arrays.width] = sums[2][i];
  }
#pragma unroll 2
  for (int step = threadIdx.y; step < end; step += steps_at_once)
    second_visit<Forward>(arrays, place(step), [&](int i, float x, float d) {
      return Forward ? slope[i] * (x - mean[i]) + constant[i]
                     : slope[i] * (d - constant[i] - along[i] * (x - mean[i]));
    });
}

template <bool Forward>
void launch(const NormArrays& arrays) {
  const cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  const std::size_t steps = static_cast<std::size_t>(arrays.windows) * arrays.time;
  if (arrays.gain == nullptr)
    rms_norm_kernel<Forward><<<(steps - 1) / steps_a_block + 1, dim3(32, steps_a_block), 0, stream>>>(arrays);
  else
    time_norm_kernel<Forward><<<dim3(arrays.windows, (arrays.width - 1) / (quads_a_block * quad) + 1),
                                dim3(quads_a_block, steps_at_once), 0, stream>>>(arrays);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

}  // namespace

void run_norm(const NormArrays& arrays) {
  arrays.d_normed == nullptr ? launch<true>(arrays) : launch<false>(arrays);
}

}  // namespace candle::gpu
