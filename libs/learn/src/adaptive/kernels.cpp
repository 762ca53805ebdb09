#include "adaptive/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "adaptive/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "adaptive/feature_kernels-inl.hpp"
#include "adaptive/matrix_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::adaptive::HWY_NAMESPACE {
namespace {

const Kernels& table() {
  static constexpr Kernels own = {.multiply = multiply,
                                  .transpose = transpose,
                                  .invert = invert,
                                  .scale_columns = scale_columns,
                                  .column_dots = column_dots,
                                  .finish = finish,
                                  .finish_backward = finish_backward,
                                  .follow_links = follow_links,
                                  .pool = pool,
                                  .pool_backward = pool_backward,
                                  .measure = measure,
                                  .measure_backward = measure_backward};
  return own;
}

}  // namespace
}  // namespace candle::adaptive::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle::adaptive {

HWY_EXPORT(table);

const Kernels& kernels() { return HWY_DYNAMIC_DISPATCH(table)(); }

}  // namespace candle::adaptive
#endif
