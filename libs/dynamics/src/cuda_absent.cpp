// Takes the place of cuda_integrator.cu in a build without CUDA.
#include "candle/dynamics/cuda.hpp"

namespace candle::cuda {

int device_count() { return 0; }

void simulate(int /*device*/, const Connectome& /*connectome*/, std::span<const Trial> /*trials*/,
              const Schedule& /*schedule*/, float* /*output*/) {
  throw std::logic_error("this build has no CUDA integrator");
}

}  // namespace candle::cuda
