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

Kernels table() {
  return {.multiply = multiply,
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
}

}  // namespace
}  // namespace candle::adaptive::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle::adaptive {

HWY_EXPORT(table);

const Kernels& kernels() {
  static const Kernels chosen = HWY_DYNAMIC_DISPATCH(table)();
  return chosen;
}

}  // namespace candle::adaptive
#endif
