#include <algorithm>
#include <array>

#include "candle/core/large_buffer.hpp"
#include "candle/core/matrix.hpp"
#include "candle/core/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
constexpr Index lanes = hn::MaxLanes(Floats());
constexpr Index tile_rows = 6;
constexpr Index tile_vectors = HWY_REGISTERS >= 32 ? 4 : 2;
constexpr Index tile_columns = tile_vectors * lanes;
constexpr Index depth_block = 1024;  // one packed panel of b then stays in the second-level cache
constexpr Index rows_per_task = 8 * tile_rows;

/// Up to `tile_rows` rows of a, a packed panel of b, and the tile of c that they add to.
struct Tile {
  const float* a;
  Index a_stride;
  const float* panel;
  float* c;
  Index c_stride;
  Index rows;
  Index columns;
  Index depth;
  float scale;
};

template <Index Vectors = tile_vectors>
void multiply_tile(const Tile& tile) {
  if constexpr (Vectors > 1) {
    if (tile.columns <= (Vectors - 1) * lanes) {
      multiply_tile<Vectors - 1>(tile);
      return;
    }
  }
  const Floats d;
  std::array<const float*, tile_rows> row{};
  hn::Vec<Floats> sum[tile_rows][Vectors];
  for (Index r = 0; r < tile_rows; ++r) {
    row[r] = tile.a + std::min(r, tile.rows - 1) * tile.a_stride;
    for (Index v = 0; v < Vectors; ++v) sum[r][v] = hn::Zero(d);
  }
  for (Index k = 0; k < tile.depth; ++k) {
    hn::Vec<Floats> b[Vectors];
    for (Index v = 0; v < Vectors; ++v) b[v] = hn::Load(d, tile.panel + k * tile_columns + v * lanes);
    for (Index r = 0; r < tile_rows; ++r) {
      const auto weight = hn::Set(d, row[r][k]);
      for (Index v = 0; v < Vectors; ++v) sum[r][v] = hn::MulAdd(weight, b[v], sum[r][v]);
    }
  }
  HWY_ALIGN float sums[tile_rows][tile_columns];
  for (Index r = 0; r < tile_rows; ++r)
    for (Index v = 0; v < Vectors; ++v) hn::Store(sum[r][v], d, sums[r] + v * lanes);
  for (Index r = 0; r < tile.rows; ++r)
    for (Index column = 0; column < tile.columns; ++column)
      tile.c[r * tile.c_stride + column] += tile.scale * sums[r][column];
}

void multiply_blocked(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView& c, float scale,
                      bool clear) {
  const Index depth = a.cols();
  const Index panels = divide_up(b.cols(), tile_columns);
  const auto width = [&](Index panel) { return std::min(tile_columns, b.cols() - panel * tile_columns); };

  const LargeBuffer packed(panels * depth * tile_columns);
  const Index depth_blocks = divide_up(depth, depth_block);
  parallel_for(panels * depth_blocks, [&](Index task) {
    const Index panel = task / depth_blocks;
    const Index k = task % depth_blocks * depth_block;
    auto target = packed.matrix(panels * depth, tile_columns)
                      .middleRows(panel * depth + k, std::min(depth_block, depth - k));
    target.leftCols(width(panel)) = b.block(k, panel * tile_columns, target.rows(), width(panel));
    target.middleCols(width(panel), (lanes - width(panel) % lanes) % lanes).setZero();
  });

  parallel_for(divide_up(a.rows(), rows_per_task), [&](Index task) {
    const Index first = task * rows_per_task;
    const Index end = std::min(a.rows(), first + rows_per_task);
    if (clear) c.middleRows(first, end - first).setZero();
    for (Index k = 0; k < depth; k += depth_block)
      for (Index panel = 0; panel < panels; ++panel)
        for (Index r = first; r < end; r += tile_rows)
          multiply_tile({.a = a.data() + r * a.outerStride() + k,
                         .a_stride = a.outerStride(),
                         .panel = packed.data() + (panel * depth + k) * tile_columns,
                         .c = &c(r, panel * tile_columns),
                         .c_stride = c.outerStride(),
                         .rows = std::min(tile_rows, end - r),
                         .columns = width(panel),
                         .depth = std::min(depth_block, depth - k),
                         .scale = scale});
  });
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {
namespace {

HWY_EXPORT(multiply_blocked);

void multiply_checked(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView& c, float scale,
                      bool clear) {
  if (a.cols() != b.rows() || c.rows() != a.rows() || c.cols() != b.cols())
    throw std::logic_error("multiply: the sizes do not agree");
  HWY_DYNAMIC_DISPATCH(multiply_blocked)(a, b, c, scale, clear);
}

}  // namespace

void multiply_add(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView c, float scale) {
  multiply_checked(a, b, c, scale, false);
}

void multiply_into(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView c) {
  multiply_checked(a, b, c, 1, true);
}

Matrix multiply(const ConstMatrixView& a, const ConstMatrixView& b) {
  Matrix product(a.rows(), b.cols());
  multiply_into(a, b, product);
  return product;
}

}  // namespace candle
#endif
