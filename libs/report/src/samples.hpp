#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "candle/geometry/mesh.hpp"

namespace candle {

/// A vertex among the samples: x to the right, y down, and depth towards the eye.
struct Corner {
  float x;
  float y;
  float depth;
  float facing;          ///< the cosine between its normal and the eye
  std::uint32_t colour;  ///< red in the lowest byte, then green and blue
};

/// The nearest depth so far, and its colour, at each point of a grid.
struct Samples {
  static constexpr int overhang = 16;  ///< a vector may reach this far beyond the end of a row

  Samples(int columns, int rows);

  /// Draws those that face the eye.
  void fill(std::span<const Corner> corners, std::span<const Triangle> triangles);

  int width;
  int height;
  std::vector<float> depth;
  std::vector<std::uint32_t> colour;
};

}  // namespace candle
