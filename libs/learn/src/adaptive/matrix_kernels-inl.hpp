// Compiled once for each instruction set.
#if defined(CANDLE_ADAPTIVE_MATRIX_KERNELS) == defined(HWY_TARGET_TOGGLE)
#ifdef CANDLE_ADAPTIVE_MATRIX_KERNELS
#undef CANDLE_ADAPTIVE_MATRIX_KERNELS
#else
#define CANDLE_ADAPTIVE_MATRIX_KERNELS
#endif

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "adaptive/spans-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace candle::adaptive::HWY_NAMESPACE {

constexpr Size tile_rows = HWY_REGISTERS >= 32 ? 8 : 4;

/// All rows of `Vectors` vectors of the result, of which the last is `end`.
template <Size Vectors, bool Whole>
void multiply_panel(In a, In b, Out result, const Product& shape, Span<Whole> end) {
  const Size row_step = shape.transposes_a ? 1 : a.stride;
  const Size depth_step = shape.transposes_a ? a.stride : 1;
  const auto load = [&](const float* row, Size v) HWY_ATTR {
    return v + 1 < Vectors ? hn::LoadU(Floats(), row + v * lanes) : end.get(row);
  };
  for (Size first = 0; first < shape.rows; first += tile_rows) {
    const Size rows = std::min(tile_rows, shape.rows - first);
    const float* factors[tile_rows];
    Lanes sum[tile_rows][Vectors];
#pragma GCC unroll 8
    for (Size r = 0; r < tile_rows; ++r) {
      const Size row = first + std::min(r, rows - 1);
      factors[r] = a.data + row * row_step;
      for (Size v = 0; v < Vectors; ++v) sum[r][v] = shape.adds ? load(result[row], v) : all(0);
    }
#pragma GCC unroll 4
    for (Size k = 0; k < shape.depth; ++k) {
      Lanes from[Vectors];
      for (Size v = 0; v < Vectors; ++v) from[v] = load(b[k], v);
#pragma GCC unroll 8
      for (Size r = 0; r < tile_rows; ++r)
        for (Size v = 0; v < Vectors; ++v)
          sum[r][v] = hn::MulAdd(all(factors[r][k * depth_step]), from[v], sum[r][v]);
    }
#pragma GCC unroll 8
    for (Size r = 0; r < tile_rows; ++r) {
      float* const row = result[first + std::min(r, rows - 1)];
      for (Size v = 0; v + 1 < Vectors; ++v) hn::StoreU(sum[r][v], Floats(), row + v * lanes);
      end.put(row, sum[r][Vectors - 1]);
    }
  }
}

template <Size Vectors>
void multiply_columns(In a, In b, Out result, const Product& shape, Size columns) {
  constexpr Size before = (Vectors - 1) * lanes;
  if (columns == Vectors * lanes)
    multiply_panel<Vectors>(a, b, result, shape, Span<true>{before});
  else
    multiply_panel<Vectors>(a, b, result, shape, Span<false>{before, columns - before});
}

inline void multiply(In a, In b, Out result, const Product& shape) {
  for (Size first = 0; first < shape.columns;) {
    const Size left = shape.columns - first;
    // Four vectors go as two and two, since one alone cannot keep the multipliers busy.
    const Size columns = std::min(left, (left > 3 * lanes && left <= 4 * lanes ? 2 : 3) * lanes);
    const auto panel = columns > 2 * lanes ? multiply_columns<3>
                       : columns > lanes   ? multiply_columns<2>
                                           : multiply_columns<1>;
    panel(a, b.from(0, first), result.from(0, first), shape, columns);
    first += columns;
  }
}

inline void transpose(In from, Out to, Size rows, Size columns) {
  for_spans(rows, [&](auto down) HWY_ATTR {
    for_spans(columns, [&](auto across) HWY_ATTR {
      Lanes square[lanes];
#pragma GCC unroll 16
      for (Size i = 0; i < lanes; ++i) square[i] = i < down.count ? across.get(from[down.first + i]) : all(0);
      // Each perfect shuffle moves one bit from the row's number to the column's.
#pragma GCC unroll 4
      for (Size bit = 1; bit < lanes; bit *= 2) {
        Lanes shuffled[lanes];
#pragma GCC unroll 8
        for (Size i = 0; i < lanes / 2; ++i) {
          shuffled[2 * i] = hn::InterleaveWholeLower(Floats(), square[i], square[i + lanes / 2]);
          shuffled[2 * i + 1] = hn::InterleaveWholeUpper(Floats(), square[i], square[i + lanes / 2]);
        }
#pragma GCC unroll 16
        for (Size i = 0; i < lanes; ++i) square[i] = shuffled[i];
      }
#pragma GCC unroll 16
      for (Size i = 0; i < lanes; ++i)
        if (i < across.count) down.put(to[across.first + i], square[i]);
    });
  });
}

/// Gauss-Jordan elimination, which needs no pivoting here.
inline void invert(Out matrix, Size size) {
  std::vector<float> column(size);
  for (Size pivot = 0; pivot < size; ++pivot) {
    for (Size row = 0; row < size; ++row) column[row] = -std::exchange(matrix[row][pivot], 0.0F);
    matrix[pivot][pivot] = 1;
    const Lanes inverse = all(-1 / std::exchange(column[pivot], 0.0F));
    for (Size first = 0; first < size; first += lanes) {
      const Span<true> span{first};
      const Lanes scaled = span.get(matrix[pivot]) * inverse;
      span.put(matrix[pivot], scaled);
      for (Size row = 0; row < size; ++row)
        span.put(matrix[row], hn::MulAdd(all(column[row]), scaled, span.get(matrix[row])));
    }
  }
}

inline void scale_columns(In from, const float* factor, Out to, Size rows, Size columns) {
  for (Size row = 0; row < rows; ++row)
    for_spans(columns,
              [&](auto span) HWY_ATTR { span.put(to[row], span.get(from[row]) * span.get(factor)); });
}

inline void column_dots(In a, In b, float* sums, Size rows, Size columns) {
  std::fill_n(sums, columns, 0.0F);
  for (Size row = 0; row < rows; ++row)
    for_spans(columns, [&](auto span) HWY_ATTR {
      span.put(sums, hn::MulAdd(span.get(a[row]), span.get(b[row]), span.get(sums)));
    });
}

/// Each node has `Width` adjacent values in `from` and in `to`.
template <Size Width>
void hop(const float* HWY_RESTRICT from, float* HWY_RESTRICT to, Links links) {
  constexpr Floats d;
  constexpr Size vectors = Width / lanes;
  const auto* target = links.target;
  const float* weight = links.weight;
  if (links.backward) std::fill_n(to, links.nodes * Width, 0.0F);
  for (Size node = 0; node < links.nodes; ++node, target += links.degree, weight += links.degree) {
    if (links.backward) {
      Lanes values[vectors];
      for (Size v = 0; v < vectors; ++v) values[v] = hn::Load(d, from + node * Width + v * lanes);
#pragma GCC unroll 3
      for (Size link = 0; link < links.degree; ++link) {
        float* const other = to + target[link] * Width;
        const Lanes share = all(weight[link]);
        for (Size v = 0; v < vectors; ++v)
          hn::Store(hn::MulAdd(share, values[v], hn::Load(d, other + v * lanes)), d, other + v * lanes);
      }
    } else {
      Lanes sum[vectors];
      for (Lanes& part : sum) part = all(0);
#pragma GCC unroll 3
      for (Size link = 0; link < links.degree; ++link)
        for (Size v = 0; v < vectors; ++v)
          sum[v] =
              hn::MulAdd(all(weight[link]), hn::Load(d, from + target[link] * Width + v * lanes), sum[v]);
      for (Size v = 0; v < vectors; ++v) hn::Store(sum[v], d, to + node * Width + v * lanes);
    }
  }
}

/// Rows go a cache line's worth at a time, turned so that a node's values are adjacent.
inline void follow_links(In from, Out to, Size rows, const Links& links) {
  constexpr Size line = 16;
  const auto scratch = hwy::AllocateAligned<float>(2 * links.nodes * line);
  for (Size first = 0; first < rows; first += line) {
    const Size count = std::min(line, rows - first);
    const Size width = count > lanes ? line : lanes;
    Out before{scratch.get(), width};
    Out after = before.from(links.nodes);
    if (count < width) std::fill_n(before.data, links.nodes * width, 0.0F);
    transpose(from.from(first), before, count, links.nodes);
    for (int done = 0; done < links.hops; ++done, std::swap(before, after))
      (width == line ? hop<line> : hop<lanes>)(before.data, after.data, links);
    transpose(before, to.from(first), links.nodes, count);
  }
}

}  // namespace candle::adaptive::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
