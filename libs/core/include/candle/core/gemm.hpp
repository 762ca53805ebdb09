#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

// The kernel under `multiply`, `times` and the networks' layers.

namespace candle {

/// A matrix whose rows, or whose columns, are contiguous.
template <class T>
struct Operand {
  [[nodiscard]] const T* at(std::int64_t row, std::int64_t column) const {
    return data + (transposed ? column * stride + row : row * stride + column);
  }

  const T* data;
  std::int64_t stride;
  bool transposed;  ///< the columns are contiguous
};

/// c = scale a b, or c += scale a b.
template <class T>
struct Gemm {
  static constexpr std::int64_t longest_run = 1024;

  Operand<T> a;
  Operand<T> b;
  T* c;
  std::int64_t c_stride;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;  ///< at least 1
  bool add = false;
  T scale = 1;
  /// The most terms that are summed in a register; a multiple of 16. With `depth`, it decides the bits.
  std::int64_t run = 256;
};

/// On the calling thread.
void gemm(const Gemm<float>& product);
void gemm(const Gemm<double>& product);

/// About `wanted` products that together give the same bits. Each packs its own part of b, so they are cut
/// from the longer side first, and none is small.
template <class T>
std::vector<Gemm<T>> cut_into_pieces(const Gemm<T>& whole, std::int64_t wanted) {
  constexpr std::int64_t grain = 64;
  std::int64_t down = 1;
  std::int64_t across = 1;
  while (down * across < wanted && std::max(whole.rows / down, whole.columns / across) >= 2 * grain)
    (whole.rows / down > whole.columns / across ? down : across) *= 2;
  const auto edge = [](std::int64_t total, std::int64_t piece, std::int64_t pieces) {
    return piece == pieces ? total : total * piece / pieces / 16 * 16;
  };
  std::vector pieces(down * across, whole);
  for (std::int64_t index = 0; Gemm<T>& piece : pieces) {
    const std::int64_t row = edge(whole.rows, index % down, down);
    const std::int64_t column = edge(whole.columns, index / down, across);
    piece.a.data = whole.a.at(row, 0);
    piece.b.data = whole.b.at(0, column);
    piece.c += row * whole.c_stride + column;
    piece.rows = edge(whole.rows, index % down + 1, down) - row;
    piece.columns = edge(whole.columns, index / down + 1, across) - column;
    ++index;
  }
  return pieces;
}

}  // namespace candle
