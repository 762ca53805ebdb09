#include "candle/core/gemm.hpp"

#include <hwy/aligned_allocator.h>

#include <cstddef>

#include "candle/core/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::int64_t tile_rows = 6;
constexpr std::int64_t tile_vectors = HWY_REGISTERS >= 32 ? 4 : 2;
constexpr std::int64_t block_rows = 8 * tile_rows;

/// The size of the fewest blocks of at most `most` that cover `total` evenly.
std::int64_t even_block(std::int64_t total, std::int64_t most, std::int64_t multiple) {
  return divide_up(divide_up(total, divide_up(total, most)), multiple) * multiple;
}

template <class T>
struct Kernel {
  using Index = std::int64_t;
  static constexpr hn::ScalableTag<T> d = {};
  using Lanes = hn::Vec<hn::ScalableTag<T>>;
  static constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<T>());
  static constexpr Index tile_columns = tile_vectors * lanes;
  // A packed block of b stays in the second-level cache, and a strip of a in the first.
  static constexpr Index most_packed = 8192 * lanes;

  /// Up to `lanes` values, then zeros.
  static HWY_INLINE Lanes load_some(const T* from, Index count) {
    return count >= lanes ? hn::LoadU(d, from) : hn::LoadN(d, from, std::max<Index>(count, 0));
  }

  /// The processor does not foresee runs as short as those of a block.
  static HWY_INLINE void prefetch(const T* first, Index count) {
    constexpr Index line = 64 / sizeof(T);
    for (Index i = 0; i < count + line - 1; i += line) hwy::Prefetch(first + i);
  }

  static HWY_INLINE void transpose(Lanes (&rows)[lanes]) {
    HWY_UNROLL(4)
    for (Index round = 1; round < lanes; round *= 2) {
      Lanes mixed[lanes];
      HWY_UNROLL(8)
      for (Index i = 0; i < lanes / 2; ++i) {
        mixed[2 * i] = hn::InterleaveWholeLower(d, rows[i], rows[i + lanes / 2]);
        mixed[2 * i + 1] = hn::InterleaveWholeUpper(d, rows[i], rows[i + lanes / 2]);
      }
      HWY_UNROLL(16)
      for (Index i = 0; i < lanes; ++i) rows[i] = mixed[i];
    }
  }

  /// Into panels of [run, tile_columns], padded with zeros to whole vectors.
  static void pack_columns(const Operand<T> b, Index depth, Index columns, Index run, T* panels) {
    const auto place = [&](Index k, Index column) {
      return panels + (column / tile_columns * run + k) * tile_columns + column % tile_columns;
    };
    if (!b.transposed) {
      for (Index k = 0; k < depth; ++k)
        for (Index column = 0; column < columns; column += lanes) {
          hwy::Prefetch(b.data + (k + 4) * b.stride + column);
          hn::Store(load_some(b.data + k * b.stride + column, columns - column), d, place(k, column));
        }
      return;
    }
    for (Index column = 0; column < columns; column += lanes)
      for (Index k = 0; k < depth; k += lanes) {
        Lanes square[lanes];
        HWY_UNROLL(16)
        for (Index i = 0; i < lanes; ++i) {
          const T* from = b.data + (column + i) * b.stride + k;
          hwy::Prefetch(from + lanes * b.stride);
          square[i] = column + i < columns ? load_some(from, depth - k) : hn::Zero(d);
        }
        transpose(square);
        T* target = place(k, column);
        HWY_UNROLL(16)
        for (Index i = 0; i < lanes; ++i) hn::Store(square[i], d, target + i * tile_columns);
      }
  }

  /// A transposed a into strips of [depth, tile_rows], because its columns would evict each other.
  static void pack_rows(const T* a, Index stride, Index rows, Index depth, T* strips) {
    const Index whole = rows / tile_rows * tile_rows;
    for (Index k = 0; k < depth; ++k) {
      const T* column = a + k * stride;
      T* target = strips + k * tile_rows;
      for (Index r = 0; r < whole; r += tile_rows)
        hwy::CopyBytes<tile_rows * sizeof(T)>(column + r, target + r * depth);
      for (Index r = whole; r < rows; ++r) target[whole * depth + r - whole] = column[r];
    }
  }

  /// Up to `tile_rows` rows of a, whose elements lie `Step` apart, times one panel.
  template <Index Step, Index Vectors = tile_vectors>
  static HWY_NOINLINE void multiply_tile(const Gemm<T>& tile) {
    if constexpr (Vectors > 1) {
      if (tile.columns <= (Vectors - 1) * lanes) {
        multiply_tile<Step, Vectors - 1>(tile);
        return;
      }
    }
    const T* a[tile_rows];
    T* c[tile_rows];
    Lanes sum[tile_rows][Vectors];
    HWY_UNROLL(6)
    for (Index r = 0; r < tile_rows; ++r) {
      a[r] = tile.a.at(std::min(r, tile.rows - 1), 0);
      c[r] = tile.c + std::min(r, tile.rows - 1) * tile.c_stride;
      for (Index v = 0; v < Vectors; ++v) {
        sum[r][v] = hn::Zero(d);
        hwy::Prefetch(c[r] + v * lanes);
      }
    }
    HWY_UNROLL(4)
    for (Index k = 0; k < tile.depth; ++k) {
      Lanes b[Vectors];
      for (Index v = 0; v < Vectors; ++v) b[v] = hn::Load(d, tile.b.data + k * tile_columns + v * lanes);
      for (Index r = 0; r < tile_rows; ++r) {
        const Lanes weight = hn::Set(d, a[r][k * Step]);
        for (Index v = 0; v < Vectors; ++v) sum[r][v] = hn::MulAdd(weight, b[v], sum[r][v]);
      }
    }
    const Index rows = tile.rows;
    const Index last = tile.columns - (Vectors - 1) * lanes;
    const bool add = tile.add;
    const Lanes scale = hn::Set(d, tile.scale);
    HWY_UNROLL(6)
    for (Index r = 0; r < tile_rows; ++r) {
      if (r >= rows) break;
      HWY_UNROLL(4)
      for (Index v = 0; v < Vectors; ++v) {
        T* target = c[r] + v * lanes;
        const Index count = v + 1 < Vectors ? lanes : last;
        const Lanes value =
            add ? hn::MulAdd(scale, sum[r][v], load_some(target, count)) : hn::Mul(scale, sum[r][v]);
        if (count == lanes)
          hn::StoreU(value, d, target);
        else
          hn::StoreN(value, d, target, count);
      }
    }
  }

  /// `block.b` is packed. Each tile asks for a share of the rows of a that come next.
  static void multiply_block(const Gemm<T>& block, T* strips) {
    const Operand<T> a = block.a;
    const Index tiles = block_rows / tile_rows * divide_up(block.columns, tile_columns);
    Gemm<T> tile = block;
    for (Index first = 0; first < block.rows; first += block_rows) {
      const Index rows = std::min(block_rows, block.rows - first);
      if (a.transposed) pack_rows(a.at(first, 0), a.stride, rows, block.depth, strips);
      const Index next_rows = std::min(block_rows, block.rows - first - rows);
      const Index runs = a.transposed && next_rows > 0 ? block.depth : next_rows;
      const Index share = divide_up(runs, tiles);
      Index run = 0;
      for (Index r = 0; r < rows; r += tile_rows)
        for (Index column = 0; column < block.columns; column += tile_columns) {
          for (const Index end = std::min(run + share, runs); run < end; ++run)
            prefetch(a.at(first + rows, 0) + run * a.stride, a.transposed ? next_rows : block.depth);
          tile.a.data = a.transposed ? strips + r * block.depth : a.at(first + r, 0);
          tile.b.data = block.b.data + column * block.run;
          tile.c = block.c + (first + r) * block.c_stride + column;
          tile.rows = std::min(tile_rows, rows - r);
          tile.columns = std::min(tile_columns, block.columns - column);
          if (a.transposed)
            multiply_tile<tile_rows>(tile);
          else
            multiply_tile<1>(tile);
        }
    }
  }

  static void multiply(const Gemm<T>& whole) {
    thread_local const auto buffer = hwy::AllocateAligned<T>(most_packed + Gemm<T>::longest_run * block_rows);
    // Sixteen, and not `lanes`, so that every instruction set sums in the same order.
    const Index depth = even_block(whole.depth, whole.run, 16);
    const Index columns = even_block(whole.columns, most_packed / whole.run, tile_columns);
    for (Index column = 0; column < whole.columns; column += columns)
      for (Index k = 0; k < whole.depth; k += depth) {
        Gemm<T> block = whole;
        block.a.data = whole.a.at(0, k);
        block.b.data = whole.b.at(k, column);
        block.c += column;
        block.columns = std::min(columns, whole.columns - column);
        block.depth = std::min(depth, whole.depth - k);
        block.add = whole.add || k > 0;
        pack_columns(block.b, block.depth, block.columns, block.run, buffer.get());
        block.b.data = buffer.get();
        multiply_block(block, buffer.get() + most_packed);
      }
  }
};

void multiply_floats(const Gemm<float>& product) { Kernel<float>::multiply(product); }
void multiply_doubles(const Gemm<double>& product) { Kernel<double>::multiply(product); }

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {
namespace {
HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);
}  // namespace

void gemm(const Gemm<float>& product) { HWY_DYNAMIC_DISPATCH(multiply_floats)(product); }
void gemm(const Gemm<double>& product) { HWY_DYNAMIC_DISPATCH(multiply_doubles)(product); }

}  // namespace candle
#endif
