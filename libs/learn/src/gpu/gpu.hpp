#pragma once

#include <cstdint>
#include <functional>

#include "kernels/kda_arrays.hpp"

// All that needs CUDA's own headers. Everything goes to LibTorch's current device and stream.

namespace candle::gpu {

/// The forward or the backward pass. The 16-bit values are bfloat16.
void run_kda(const KdaArrays<float>& arrays);
void run_kda(const KdaArrays<std::uint16_t>& arrays);

/// Records what `work` queues as a CUDA graph, without running it. The result runs it.
std::function<void()> record_graph(const std::function<void()>& work);

}  // namespace candle::gpu
