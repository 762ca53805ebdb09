#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/kda_arrays.hpp"

namespace candle {

/// The bits of a bfloat16.
using Bfloat16 = std::uint16_t;

/// Whether a head's workspace fits the current GPU's shared memory.
bool fits_shared_memory(std::size_t floats);

/// The forward or the backward pass. `workspaces` holds one for each head, or is null if they fit shared
/// memory.
cudaError_t launch_kda(const KdaArrays<float>& arrays, float* workspaces, cudaStream_t stream);
cudaError_t launch_kda(const KdaArrays<Bfloat16>& arrays, float* workspaces, cudaStream_t stream);

}  // namespace candle
