#pragma once

#include "candle/dynamics/integrator.hpp"

namespace candle::cuda {

/// 0 if there is no GPU, or if the programs were built without CANDLE_CUDA_DYNAMICS.
int device_count();

/// `candle::simulate` on a GPU. Calls from several threads run side by side there.
void simulate(int device, const Connectome& connectome, std::span<const Trial> trials,
              const Schedule& schedule, float* output);

}  // namespace candle::cuda
