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
constexpr Index rows_per_task = 16 * tile_rows;

/// One register tile of c, from up to `tile_rows` rows of a and a packed panel of b.
void multiply_tile(const float* a, Index a_stride, const float* panel, Index depth, float scale, float* c,
                   Index c_stride, Index rows, Index columns) {
  const Floats d;
  std::array<const float*, tile_rows> row{};
  hn::Vec<Floats> sum[tile_rows][tile_vectors];
  for (Index r = 0; r < tile_rows; ++r) {
    row[r] = a + std::min(r, rows - 1) * a_stride;
    for (Index v = 0; v < tile_vectors; ++v) sum[r][v] = hn::Zero(d);
  }
  for (Index k = 0; k < depth; ++k) {
    hn::Vec<Floats> b[tile_vectors];
    for (Index v = 0; v < tile_vectors; ++v) b[v] = hn::Load(d, panel + k * tile_columns + v * lanes);
    for (Index r = 0; r < tile_rows; ++r) {
      const auto weight = hn::Set(d, row[r][k]);
      for (Index v = 0; v < tile_vectors; ++v) sum[r][v] = hn::MulAdd(weight, b[v], sum[r][v]);
    }
  }
  HWY_ALIGN float tile[tile_rows][tile_columns];
  for (Index r = 0; r < tile_rows; ++r)
    for (Index v = 0; v < tile_vectors; ++v) hn::Store(sum[r][v], d, tile[r] + v * lanes);
  for (Index r = 0; r < rows; ++r)
    for (Index column = 0; column < columns; ++column) c[r * c_stride + column] += scale * tile[r][column];
}

void multiply_add_blocked(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView& c, float scale) {
  const Index depth = a.cols();
  const Index panels = divide_up(b.cols(), tile_columns);
  const auto width = [&](Index panel) { return std::min(tile_columns, b.cols() - panel * tile_columns); };

  const LargeBuffer packed(panels * depth * tile_columns);
  for (Index panel = 0; panel < panels; ++panel) {
    auto target = packed.matrix(panels * depth, tile_columns).middleRows(panel * depth, depth);
    target.leftCols(width(panel)) = b.middleCols(panel * tile_columns, width(panel));
    target.rightCols(tile_columns - width(panel)).setZero();
  }

  parallel_for(divide_up(a.rows(), rows_per_task), [&](Index task) {
    const Index end = std::min(a.rows(), (task + 1) * rows_per_task);
    for (Index k = 0; k < depth; k += depth_block)
      for (Index panel = 0; panel < panels; ++panel)
        for (Index r = task * rows_per_task; r < end; r += tile_rows)
          multiply_tile(a.data() + r * a.outerStride() + k, a.outerStride(),
                        packed.data() + (panel * depth + k) * tile_columns, std::min(depth_block, depth - k),
                        scale, &c(r, panel * tile_columns), c.outerStride(), std::min(tile_rows, end - r),
                        width(panel));
  });
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {

HWY_EXPORT(multiply_add_blocked);

void multiply_add(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView c, float scale) {
  if (a.cols() != b.rows() || c.rows() != a.rows() || c.cols() != b.cols())
    throw std::logic_error("multiply_add: the sizes do not agree");
  HWY_DYNAMIC_DISPATCH(multiply_add_blocked)(a, b, c, scale);
}

Matrix multiply(const ConstMatrixView& a, const ConstMatrixView& b) {
  Matrix product = Matrix::Zero(a.rows(), b.cols());
  multiply_add(a, b, product);
  return product;
}

}  // namespace candle
#endif
