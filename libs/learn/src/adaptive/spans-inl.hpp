// Compiled once for each instruction set.
#if defined(CANDLE_ADAPTIVE_SPANS) == defined(HWY_TARGET_TOGGLE)
#ifdef CANDLE_ADAPTIVE_SPANS
#undef CANDLE_ADAPTIVE_SPANS
#else
#define CANDLE_ADAPTIVE_SPANS
#endif

#include <hwy/highway.h>

#include "adaptive/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::adaptive::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Lanes = hn::Vec<Floats>;
constexpr Size lanes = hn::MaxLanes(Floats());

HWY_INLINE Lanes all(float value) { return hn::Set(Floats(), value); }

/// One vector's worth of a row. Past the row's end it reads zeros and writes nothing.
template <bool Whole>
struct Span {
  [[nodiscard]] HWY_INLINE Lanes get(const float* row) const {
    return Whole ? hn::LoadU(Floats(), row + first) : hn::LoadN(Floats(), row + first, count);
  }
  HWY_INLINE void put(float* row, Lanes values) const {
    if (Whole)
      hn::StoreU(values, Floats(), row + first);
    else
      hn::StoreN(values, Floats(), row + first, count);
  }
  /// `values` within the row, and `outside` past its end.
  [[nodiscard]] HWY_INLINE Lanes within(Lanes values, Lanes outside) const {
    return Whole ? values : hn::IfThenElse(hn::FirstN(Floats(), count), values, outside);
  }

  Size first;
  Size count = lanes;
};

template <class Body>
HWY_INLINE void for_spans(Size columns, const Body& body) {
  Size first = 0;
  for (; first + lanes <= columns; first += lanes) body(Span<true>{first});
  if (first < columns) body(Span<false>{first, columns - first});
}

}  // namespace candle::adaptive::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
