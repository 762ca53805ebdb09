#include <c10/cuda/CUDAStream.h>

#include "gpu/packs.cuh"

namespace candle::gpu {
namespace {

constexpr int threads = 256;

__device__ float sigmoid(float x) { return 1 / (1 + __expf(-x)); }
__device__ float silu(float x) { return x * sigmoid(x); }
__device__ float silu_slope(float x) { return sigmoid(x) * (1 + x * (1 - sigmoid(x))); }

/// Reads the first `Inputs` operands, and writes those from `FirstOutput` to `LastOutput`.
template <int Inputs, int FirstOutput, int LastOutput, class Step>
__global__ void pointwise_kernel(std::int64_t rows, unsigned packs, Operands operands, Step step) {
  const std::int64_t index = static_cast<std::int64_t>(blockIdx.x) * threads + threadIdx.x;
  const std::int64_t row = index / packs;
  if (row >= rows) return;
  const auto place = [&](int operand) {
    return operands[operand].first + row * operands[operand].pitch + (index - row * packs) * pack;
  };
  Pack<pack> values[LastOutput + 1];
  for (int operand = 0; operand < Inputs; ++operand) values[operand] = load_pack<pack>(place(operand));
  for (int i = 0; i < pack; ++i)
    [&]<int... Operand>(std::integer_sequence<int, Operand...>) {
      step(values[Operand][i]...);
    }(std::make_integer_sequence<int, LastOutput + 1>());
  for (int operand = FirstOutput; operand <= LastOutput; ++operand)
    store_pack(values[operand], place(operand));
}

template <int Inputs, int FirstOutput, int LastOutput = FirstOutput, class Step>
void launch(std::int64_t rows, int columns, const Operands& operands, Step step) {
  const int packs = columns / pack;
  pointwise_kernel<Inputs, FirstOutput, LastOutput>
      <<<(rows * packs + threads - 1) / threads, threads, 0, c10::cuda::getCurrentCUDAStream()>>>(
          rows, packs, operands, step);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

}  // namespace

void run_pointwise(Pointwise step, std::int64_t rows, int columns, const Operands& operands) {
  switch (step) {
    case Pointwise::silu:
      return launch<1, 1>(rows, columns, operands, [] __device__(float x, float& y) { y = silu(x); });
    case Pointwise::d_silu:
      return launch<2, 1>(rows, columns, operands, [] __device__(float x, float& d) { d *= silu_slope(x); });
    case Pointwise::squared_relu:
      return launch<1, 0>(rows, columns, operands, [] __device__(float& x) { x = x < 0 ? 0 : x * x; });
    case Pointwise::d_squared_relu:
      return launch<2, 1>(rows, columns, operands, [] __device__(float y, float& d) { d *= 2 * sqrtf(y); });
    case Pointwise::gate:
      return launch<2, 2>(rows, columns, operands,
                          [] __device__(float u, float y, float& result) { result = silu(u) * y; });
    case Pointwise::d_gate:
      return launch<3, 3, 4>(rows, columns, operands,
                             [] __device__(float u, float y, float d, float& d_u, float& d_y) {
                               d_u = d * y * silu_slope(u);
                               d_y = d * silu(u);
                             });
  }
}

}  // namespace candle::gpu
