#include <cmath>

#include "candle/core/gemm.hpp"
#include "candle/core/large_buffer.hpp"
#include "kernels/kda_arrays.hpp"
#include "kernels/torch_threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/kda_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {

// One thread takes a whole head.
constexpr int worker() { return 0; }
constexpr int workers() { return 1; }
void synchronise() {}

constexpr int padding = 0;

template <bool TransposeA, bool TransposeB>
void multiply(Rows<float> a, Rows<float> b, Rows<float> c, int rows, int columns, int depth, bool add) {
  gemm(Gemm<float>{.a = {.data = a.first, .stride = a.pitch, .transposed = TransposeA},
                   .b = {.data = b.first, .stride = b.pitch, .transposed = TransposeB},
                   .c = c.first,
                   .c_stride = c.pitch,
                   .rows = rows,
                   .columns = columns,
                   .depth = depth,
                   .add = add});
}

#define CANDLE_KERNEL HWY_INLINE
#include "kernels/kda_forward.hpp"
// Second, since it builds on the first.
#include "kernels/kda_backward.hpp"
#undef CANDLE_KERNEL

void run_one_head(const KdaArrays<float>& arrays, int index) {
  const LargeBuffer workspace(static_cast<Index>(arrays.workspace(padding)));
  run_head(arrays, index, workspace.data());
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {
namespace {
HWY_EXPORT(run_one_head);
}

void run_kda(const KdaArrays<float>& arrays) {
  share_among_threads(arrays.windows * arrays.heads, [&](Index index) {
    HWY_DYNAMIC_DISPATCH(run_one_head)(arrays, static_cast<int>(index));
  });
}

}  // namespace candle
#endif
