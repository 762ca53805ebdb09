#include <stdexcept>

#include "gpu/gpu.hpp"

namespace candle::gpu {
namespace {

[[noreturn]] void refuse() { throw std::runtime_error("this program was built without CANDLE_CUDA_LEARN"); }

}  // namespace

bool has_kernels() { return false; }
void run_kda(const KdaArrays<float>& /*arrays*/) { refuse(); }
void run_kda(const KdaArrays<Bfloat16>& /*arrays*/) { refuse(); }
void run_norm(const NormArrays& /*arrays*/) { refuse(); }
void run_pointwise(Pointwise /*step*/, std::int64_t /*rows*/, int /*columns*/, const Operands& /*operands*/) {
  refuse();
}
std::function<void()> record_graph(const std::function<void()>& /*work*/) { refuse(); }

}  // namespace candle::gpu
