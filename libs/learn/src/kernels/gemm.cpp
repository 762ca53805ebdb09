#include "kernels/gemm.hpp"

#include <algorithm>

#include "candle/core/large_buffer.hpp"
#include "candle/core/threads.hpp"
#include "kernels/torch_threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gemm.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
using Lanes = hn::Vec<decltype(floats)>;
constexpr Index lanes = hn::MaxLanes(floats);
constexpr Index tile_rows = 6;
constexpr Index tile_vectors = HWY_REGISTERS >= 32 ? 4 : 2;
constexpr Index tile_columns = tile_vectors * lanes;
// A packed block of b stays in the second-level cache, and a strip of a in the first.
constexpr Index most_depth = 256;
constexpr Index most_columns = 32 * lanes;
constexpr Index block_rows = 8 * tile_rows;

/// Up to `lanes` floats, then zeros.
HWY_INLINE Lanes load_some(const float* from, Index count) {
  return count >= lanes ? hn::LoadU(floats, from) : hn::LoadN(floats, from, std::max<Index>(count, 0));
}

HWY_INLINE void transpose(Lanes (&rows)[lanes]) {
  HWY_UNROLL(4)
  for (Index round = 1; round < lanes; round *= 2) {
    Lanes mixed[lanes];
    HWY_UNROLL(8)
    for (Index i = 0; i < lanes / 2; ++i) {
      mixed[2 * i] = hn::InterleaveWholeLower(floats, rows[i], rows[i + lanes / 2]);
      mixed[2 * i + 1] = hn::InterleaveWholeUpper(floats, rows[i], rows[i + lanes / 2]);
    }
    HWY_UNROLL(16)
    for (Index i = 0; i < lanes; ++i) rows[i] = mixed[i];
  }
}

/// Into panels of [most_depth, tile_columns], padded with zeros to whole vectors.
void pack_columns(const Operand& b, Index depth, Index columns, float* panels) {
  const auto place = [&](Index k, Index column) {
    return panels + (column / tile_columns * most_depth + k) * tile_columns + column % tile_columns;
  };
  if (!b.transposed) {
    for (Index k = 0; k < depth; ++k)
      for (Index column = 0; column < columns; column += lanes)
        hn::Store(load_some(b.data + k * b.stride + column, columns - column), floats, place(k, column));
    return;
  }
  for (Index column = 0; column < columns; column += lanes)
    for (Index k = 0; k < depth; k += lanes) {
      Lanes square[lanes];
      HWY_UNROLL(16)
      for (Index i = 0; i < lanes; ++i)
        square[i] = column + i < columns ? load_some(b.data + (column + i) * b.stride + k, depth - k)
                                         : hn::Zero(floats);
      transpose(square);
      float* target = place(k, column);
      HWY_UNROLL(16)
      for (Index i = 0; i < lanes; ++i) hn::Store(square[i], floats, target + i * tile_columns);
    }
}

/// Up to `tile_rows` rows of a, whose elements lie `Step` apart, times one panel.
template <Index Step, Index Vectors = tile_vectors>
HWY_NOINLINE void multiply_tile(const Gemm& tile) {
  if constexpr (Vectors > 1) {
    if (tile.columns <= (Vectors - 1) * lanes) {
      multiply_tile<Step, Vectors - 1>(tile);
      return;
    }
  }
  const float* a[tile_rows];
  float* c[tile_rows];
  Lanes sum[tile_rows][Vectors];
  HWY_UNROLL(6)
  for (Index r = 0; r < tile_rows; ++r) {
    a[r] = tile.a.at(std::min(r, tile.rows - 1), 0);
    c[r] = tile.c + std::min(r, tile.rows - 1) * tile.c_stride;
    for (Index v = 0; v < Vectors; ++v) {
      sum[r][v] = hn::Zero(floats);
      hwy::Prefetch(c[r] + v * lanes);
    }
  }
  for (Index k = 0; k < tile.depth; ++k) {
    Lanes b[Vectors];
    for (Index v = 0; v < Vectors; ++v) b[v] = hn::Load(floats, tile.b.data + k * tile_columns + v * lanes);
    for (Index r = 0; r < tile_rows; ++r) {
      const Lanes weight = hn::Set(floats, a[r][k * Step]);
      for (Index v = 0; v < Vectors; ++v) sum[r][v] = hn::MulAdd(weight, b[v], sum[r][v]);
    }
  }
  const Index rows = tile.rows;
  const Index last = tile.columns - (Vectors - 1) * lanes;
  const bool add = tile.add;
  HWY_UNROLL(6)
  for (Index r = 0; r < tile_rows; ++r) {
    if (r >= rows) break;
    HWY_UNROLL(4)
    for (Index v = 0; v < Vectors; ++v) {
      float* target = c[r] + v * lanes;
      const Index count = v + 1 < Vectors ? lanes : last;
      const Lanes value = add ? sum[r][v] + load_some(target, count) : sum[r][v];
      if (count == lanes)
        hn::StoreU(value, floats, target);
      else
        hn::StoreN(value, floats, target, count);
    }
  }
}

/// `block.b` is packed. A transposed a is copied first, because its columns would evict each other.
void multiply_block(const Gemm& block, float* copy) {
  for (Index first = 0; first < block.rows; first += block_rows) {
    const Index rows = std::min(block_rows, block.rows - first);
    Operand a = {.data = block.a.at(first, 0), .stride = block.a.stride, .transposed = block.a.transposed};
    if (a.transposed) {
      for (Index k = 0; k < block.depth; ++k)
        for (Index r = 0; r < rows; r += lanes)
          hn::Store(load_some(a.at(r, k), rows - r), floats, copy + k * block_rows + r);
      a = {.data = copy, .stride = block_rows, .transposed = true};
    }
    Gemm tile = block;
    tile.a = a;
    for (Index r = 0; r < rows; r += tile_rows)
      for (Index column = 0; column < block.columns; column += tile_columns) {
        tile.a.data = a.at(r, 0);
        tile.b.data = block.b.data + column * most_depth;
        tile.c = block.c + (first + r) * block.c_stride + column;
        tile.rows = std::min(tile_rows, rows - r);
        tile.columns = std::min(tile_columns, block.columns - column);
        if (a.transposed)
          multiply_tile<block_rows>(tile);
        else
          multiply_tile<1>(tile);
      }
  }
}

/// The size of the fewest blocks of at most `most` that cover `total` evenly.
Index even_block(Index total, Index most, Index multiple) {
  return divide_up(divide_up(total, divide_up(total, most)), multiple) * multiple;
}

void multiply_packing(const Gemm& whole) {
  thread_local const LargeBuffer buffer(most_depth * (most_columns + block_rows));
  const Index depth = even_block(whole.depth, most_depth, lanes);
  const Index columns = even_block(whole.columns, most_columns, tile_columns);
  for (Index column = 0; column < whole.columns; column += columns)
    for (Index k = 0; k < whole.depth; k += depth) {
      Gemm block = whole;
      block.a.data = whole.a.at(0, k);
      block.b.data = whole.b.at(k, column);
      block.c += column;
      block.columns = std::min(columns, whole.columns - column);
      block.depth = std::min(depth, whole.depth - k);
      block.add = whole.add || k > 0;
      pack_columns(block.b, block.depth, block.columns, buffer.data());
      block.b.data = buffer.data();
      multiply_block(block, buffer.data() + most_depth * most_columns);
    }
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {
namespace {
HWY_EXPORT(multiply_packing);
}

void gemm(const Gemm& product) { HWY_DYNAMIC_DISPATCH(multiply_packing)(product); }

void gemm_batch(const Gemm& first, std::int64_t count) {
  // Each piece packs its own part of b, so pieces are few, and cut from the longer side first.
  constexpr Index grain = 64;
  const Index wanted = divide_up(sharing_threads(), count);
  Index down = 1;
  Index across = 1;
  while (down * across < wanted && std::max(first.rows / down, first.columns / across) >= 2 * grain)
    (first.rows / down > first.columns / across ? down : across) *= 2;
  share_among_threads(count * down * across, [&](Index task) {
    const auto edge = [](Index total, Index piece, Index pieces) {
      return piece == pieces ? total : total * piece / pieces / 16 * 16;
    };
    const Index index = task / (down * across);
    const Index row = edge(first.rows, task % down, down);
    const Index column = edge(first.columns, task / down % across, across);
    Gemm piece = first;
    piece.a.data = first.a.at(row, 0) + index * first.a.batch_stride;
    piece.b.data = first.b.at(0, column) + index * first.b.batch_stride;
    piece.c += (index * first.rows + row) * first.c_stride + column;
    piece.rows = edge(first.rows, task % down + 1, down) - row;
    piece.columns = edge(first.columns, task / down % across + 1, across) - column;
    gemm(piece);
  });
}

}  // namespace candle
#endif
