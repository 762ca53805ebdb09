#include <stdexcept>

#include "gpu/gpu.hpp"

namespace candle::gpu {
namespace {

[[noreturn]] void refuse() { throw std::runtime_error("this program was built without CANDLE_CUDA_LEARN"); }

}  // namespace

void run_kda(const KdaArrays<float>& /*arrays*/) { refuse(); }
void run_kda(const KdaArrays<std::uint16_t>& /*arrays*/) { refuse(); }
std::function<void()> record_graph(const std::function<void()>& /*work*/) { refuse(); }

}  // namespace candle::gpu
