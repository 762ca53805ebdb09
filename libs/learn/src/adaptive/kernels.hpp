#pragma once

#include <cstdint>

// The vector loops of the adaptive model's operators. Matrices are small enough to stay in the cache, so
// nothing is packed or shared among threads.

namespace candle::adaptive {

using Size = std::int64_t;

/// Rows of adjacent values.
template <class Value>
struct Rows {
  [[nodiscard]] Value* operator[](Size row) const { return data + row * stride; }
  [[nodiscard]] Rows from(Size row, Size column = 0) const { return {(*this)[row] + column, stride}; }
  operator Rows<const Value>() const { return {data, stride}; }

  Value* data;
  Size stride;
};
using Out = Rows<float>;
using In = Rows<const float>;

struct Product {
  Size rows;
  Size columns;
  Size depth;
  bool adds = false;          ///< to what the result holds
  bool transposes_a = false;  ///< a is stored as [depth, rows]
};

/// Each of `nodes` has `degree` links; those that it lacks have weight 0.
struct Links {
  const std::int64_t* target;
  const float* weight;
  Size nodes;
  Size degree;
  int hops;
  bool backward;  ///< sends along the links, where the usual way is to gather
};

/// Mean and maximum of a [slices, rows, columns] block, as [2 rows, columns] and as [slices, 2 rows].
template <class Value>
struct Pools {
  Value* over_slices;
  Value* over_columns;
};

struct Block {
  Size slices;
  Size rows;
  Size columns;
};

/// See `Evidence` for the features.
struct Measures {
  static constexpr int filters = 3;
  static constexpr int surprise = filters, prior = 4, share = 5, leverage = 6, skew = 7, kurtosis = 10,
                       count = 11;
  static constexpr float least_ratio = 0.01F, least_share = 1e-5F, most_share = 1.02F, tiny = 1e-9F;

  In responses;  ///< [samples, columns], of each filter in turn
  Size samples;
  Size columns;
  const float* expected;
  const float* variance;
  float* ratios;  ///< [filters, columns]: kept for the backward pass
};

struct Kernels {
  void (*multiply)(In a, In b, Out result, const Product& shape);
  void (*transpose)(In from, Out to, Size rows, Size columns);
  /// Of a positive definite matrix whose stride is a multiple of 16, in place.
  void (*invert)(Out matrix, Size size);
  /// to = from * factor, column by column.
  void (*scale_columns)(In from, const float* factor, Out to, Size rows, Size columns);
  /// sums = the sum over rows of a * b.
  void (*column_dots)(In a, In b, float* sums, Size rows, Size columns);
  /// values += shared + offset[row]; then the activation, with its derivative in `slope`. `shared` and
  /// `slope` may be null.
  void (*finish)(float* values, const float* shared, const float* offset, bool activates, float* slope,
                 Size rows, Size columns);
  /// inner = gradient * slope, which is also added to `shared` and summed by row. `slope` and `shared` may be
  /// null.
  void (*finish_backward)(In gradient, const float* slope, float* inner, float* shared, float* row_sums,
                          Size rows, Size columns);
  void (*follow_links)(In from, Out to, Size rows, const Links& links);
  void (*pool)(const float* values, const Block& block, Pools<float> pools);
  void (*pool_backward)(const float* values, const Block& block, Pools<const float> pools,
                        Pools<const float> gradients, float* result);
  void (*measure)(const Measures& measures, Out features);
  /// Writes the gradients of the responses, of `expected` and of the log variance.
  void (*measure_backward)(const Measures& measures, In gradient, Out of_responses, float* of_expected,
                           float* of_log_variance);
};

/// For this processor.
const Kernels& kernels();

}  // namespace candle::adaptive
