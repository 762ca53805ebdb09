#include <cuda_runtime.h>

#include <algorithm>

#include "candle/dynamics/cuda.hpp"
#include "thread_batch.hpp"

namespace candle::cuda {
namespace {
using namespace scalar;

constexpr int most_threads = 1024;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

/// Zeroed memory of the GPU, ordered with the calling thread's stream.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory() {
    for (void* block : blocks_) cudaFreeAsync(block, cudaStreamPerThread);
  }

  float* floats(size_t count) { return static_cast<float*>(allocate(count * sizeof(float))); }

  template <class T>
  const T* copy(const std::vector<T>& values) {
    const size_t bytes = values.size() * sizeof(T);
    void* block = allocate(bytes);
    if (bytes > 0)
      check(cudaMemcpyAsync(block, values.data(), bytes, cudaMemcpyHostToDevice, cudaStreamPerThread));
    return static_cast<const T*>(block);
  }

 private:
  void* allocate(size_t bytes) {
    void*& block = blocks_.emplace_back();
    check(cudaMallocAsync(&block, std::max<size_t>(bytes, 1), cudaStreamPerThread));
    check(cudaMemsetAsync(block, 0, bytes, cudaStreamPerThread));
    return block;
  }

  std::vector<void*> blocks_;
};

/// A trial stays on one multiprocessor from its first step to its last, so steps need only the block's
/// barrier.
template <class Mass, bool InShared>
__global__ void __launch_bounds__(most_threads) integrate(BatchView batch, int steps) {
  extern __shared__ float shared[];
  ThreadNetwork<Mass> network{batch, static_cast<int>(blockIdx.x)};
  if (InShared) network.memory = shared;
  for (int slot = threadIdx.x; slot < batch.slots; slot += blockDim.x) network.start(slot);
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    for (int slot = threadIdx.x; slot < batch.slots; slot += blockDim.x) network.advance(slot, step);
  }
}

template <class Mass>
struct Launch {
  static void run(const BatchInputs& inputs, std::int64_t steps, float* output) {
    DeviceMemory memory;
    const BatchView batch = inputs.place_in<Mass>(memory);
    constexpr size_t shared_bytes = 48 << 10;  // more would come out of the cache of the links
    const size_t bytes = ThreadNetwork<Mass>::floats(batch) * sizeof(float);
    const bool fits = bytes <= shared_bytes;
    const auto kernel = fits ? integrate<Mass, true> : integrate<Mass, false>;
    kernel<<<inputs.drives.size(), std::min(batch.slots, most_threads), fits ? bytes : 0,
             cudaStreamPerThread>>>(batch, static_cast<int>(steps));
    check(cudaGetLastError());
    check(cudaMemcpyAsync(output, batch.output, inputs.output_size() * sizeof(float), cudaMemcpyDeviceToHost,
                          cudaStreamPerThread));
    check(cudaStreamSynchronize(cudaStreamPerThread));
  }
};

}  // namespace

int device_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

void simulate(int device, const Connectome& connectome, std::span<const Trial> trials,
              const Schedule& schedule, float* output) {
  check(cudaSetDevice(device));
  Masses::run<Launch>(schedule.mass, BatchInputs(connectome, trials, schedule), schedule.steps(), output);
}

}  // namespace candle::cuda
