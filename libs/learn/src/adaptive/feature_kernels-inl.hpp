// Compiled once for each instruction set.
#if defined(CANDLE_ADAPTIVE_FEATURE_KERNELS) == defined(HWY_TARGET_TOGGLE)
#ifdef CANDLE_ADAPTIVE_FEATURE_KERNELS
#undef CANDLE_ADAPTIVE_FEATURE_KERNELS
#else
#define CANDLE_ADAPTIVE_FEATURE_KERNELS
#endif

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <limits>

#include "adaptive/spans-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::adaptive::HWY_NAMESPACE {

HWY_INLINE Lanes ln(Lanes values) { return hn::Log(Floats(), values); }

/// x times an S-curve that takes one square root, where the logistic one takes an exponential and a division.
inline void finish(float* values, const float* shared, const float* offset, bool activates, float* slope,
                   Size rows, Size columns) {
  for (Size row = 0; row < rows; ++row) {
    const Size start = row * columns;
    for_spans(columns, [&](auto span) HWY_ATTR {
      Lanes x = span.get(values + start) + all(offset[row]);
      if (shared != nullptr) x += span.get(shared + start);
      if (activates) {
        const Lanes square = hn::MulAdd(x, x, all(2));
        Lanes root = hn::ApproximateReciprocalSqrt(square);
        root *= hn::NegMulAdd(all(0.5F) * square, root * root, all(1.5F));
        const Lanes gate = hn::MulAdd(all(0.5F) * x, root, all(0.5F));
        if (slope != nullptr) span.put(slope + start, hn::MulAdd(x * root, root * root, gate));
        x *= gate;
      }
      span.put(values + start, x);
    });
  }
}

inline void finish_backward(In gradient, const float* slope, float* inner, float* shared, float* row_sums,
                            Size rows, Size columns) {
  for (Size row = 0; row < rows; ++row) {
    const Size start = row * columns;
    Lanes sum = all(0);
    for_spans(columns, [&](auto span) HWY_ATTR {
      Lanes value = span.get(gradient[row]);
      if (slope != nullptr) value *= span.get(slope + start);
      if (shared != nullptr) span.put(shared + start, span.get(shared + start) + value);
      span.put(inner + start, value);
      sum += value;
    });
    row_sums[row] = hn::ReduceSum(Floats(), sum);
  }
}

inline void pool(const float* values, const Block& block, Pools<float> pools) {
  const auto [slices, rows, columns] = block;
  constexpr float lowest = std::numeric_limits<float>::lowest();
  std::fill_n(pools.over_slices, rows * columns, 0.0F);
  std::fill_n(pools.over_slices + rows * columns, rows * columns, lowest);
  const Lanes share = all(1 / static_cast<float>(slices));
  for (Size slice = 0; slice < slices; ++slice)
    for (Size row = 0; row < rows; ++row, values += columns) {
      float* const mean = pools.over_slices + row * columns;
      float* const most = mean + rows * columns;
      Lanes row_sum = all(0);
      Lanes row_most = all(lowest);
      for_spans(columns, [&](auto span) HWY_ATTR {
        const Lanes value = span.get(values);
        span.put(mean, hn::MulAdd(value, share, span.get(mean)));
        span.put(most, hn::Max(value, span.get(most)));
        row_sum += value;
        row_most = hn::Max(row_most, span.within(value, row_most));
      });
      pools.over_columns[2 * slice * rows + row] =
          hn::ReduceSum(Floats(), row_sum) / static_cast<float>(columns);
      pools.over_columns[(2 * slice + 1) * rows + row] = hn::ReduceMax(Floats(), row_most);
    }
}

inline void pool_backward(const float* values, const Block& block, Pools<const float> pools,
                          Pools<const float> gradients, float* result) {
  const auto [slices, rows, columns] = block;
  const Lanes share = all(1 / static_cast<float>(slices));
  for (Size slice = 0; slice < slices; ++slice)
    for (Size row = 0; row < rows; ++row, values += columns, result += columns) {
      const Size most = (rows + row) * columns;
      const Size row_most = (2 * slice + 1) * rows + row;
      const Lanes of_row_mean = all(gradients.over_columns[row_most - rows] / static_cast<float>(columns));
      for_spans(columns, [&](auto span) HWY_ATTR {
        const Lanes value = span.get(values);
        span.put(result, hn::MulAdd(span.get(gradients.over_slices + row * columns), share, of_row_mean) +
                             hn::IfThenElseZero(value == span.get(pools.over_slices + most),
                                                span.get(gradients.over_slices + most)) +
                             hn::IfThenElseZero(value == all(pools.over_columns[row_most]),
                                                all(gradients.over_columns[row_most])));
      });
    }
}

inline void measure(const Measures& measures, Out features) {
  using M = Measures;
  const Lanes each = all(static_cast<float>(M::filters) / static_cast<float>(measures.samples));
  for_spans(measures.columns, [&](auto span) HWY_ATTR {
    const Lanes expected = span.get(measures.expected) + all(M::tiny);
    const Lanes unit = all(1) / hn::Sqrt(expected);
    Lanes total = all(0);
    Lanes fourth = all(0);
    for (int filter = 0; filter < M::filters; ++filter) {
      Lanes second = all(0);
      Lanes third = all(0);
      for (Size sample = filter; sample < measures.samples; sample += M::filters) {
        const Lanes score = span.get(measures.responses[sample]) * unit;
        const Lanes square = score * score;
        second += square;
        third = hn::MulAdd(square, score, third);
        fourth = hn::MulAdd(square, square, fourth);
      }
      span.put(measures.ratios + filter * measures.columns, second * each);
      total += second * each;
      const Lanes ratio = hn::MulAdd(second, each, all(M::least_ratio));
      span.put(features[filter], ln(ratio));
      span.put(features[M::skew + filter], third * each / (ratio * hn::Sqrt(ratio)));
    }
    total = hn::MulAdd(total, all(1.0F / M::filters), all(M::least_ratio));
    const Lanes variance = span.within(span.get(measures.variance), all(1));
    const Lanes share = variance * expected;
    span.put(features[M::surprise], ln(total));
    span.put(features[M::prior], ln(variance) * all(1.0F / 3));
    span.put(features[M::share], hn::MulAdd(ln(share + all(M::least_share)), all(1.0F / 3), all(1)));
    span.put(features[M::leverage], hn::Neg(ln(all(M::most_share) - hn::Min(share, all(1)))));
    span.put(features[M::kurtosis],
             ln(hn::MulAdd(fourth, each * all(1.0F / M::filters) / (total * total), all(1))) - all(1));
  });
}

inline void measure_backward(const Measures& measures, In gradient, Out of_responses, float* of_expected,
                             float* of_log_variance) {
  using M = Measures;
  const Lanes each = all(static_cast<float>(M::filters) / static_cast<float>(measures.samples));
  for_spans(measures.columns, [&](auto span) HWY_ATTR {
    const Lanes expected = span.get(measures.expected) + all(M::tiny);
    const Lanes inverse = all(1) / expected;
    Lanes total = all(M::filters * M::least_ratio);
    for (int filter = 0; filter < M::filters; ++filter)
      total += span.get(measures.ratios + filter * measures.columns);
    const Lanes of_total = span.get(gradient[M::surprise]) / total;
    const Lanes share = span.get(measures.variance) * expected;
    const Lanes of_log_share =
        share *
        (span.get(gradient[M::share]) / (all(3) * (share + all(M::least_share))) +
         hn::IfThenElseZero(share < all(1), span.get(gradient[M::leverage]) / (all(M::most_share) - share)));
    Lanes of_log_expected = of_log_share;
    for (int filter = 0; filter < M::filters; ++filter) {
      const Lanes ratio = span.get(measures.ratios + filter * measures.columns);
      const Lanes of_ratio = span.get(gradient[filter]) / (ratio + all(M::least_ratio)) + of_total;
      of_log_expected -= of_ratio * ratio;
      const Lanes factor = all(2) * of_ratio * each * inverse;
      for (Size sample = filter; sample < measures.samples; sample += M::filters)
        span.put(of_responses[sample], span.get(measures.responses[sample]) * factor);
    }
    span.put(of_expected, of_log_expected * inverse);
    span.put(of_log_variance, hn::MulAdd(span.get(gradient[M::prior]), all(1.0F / 3), of_log_share));
  });
}

}  // namespace candle::adaptive::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
