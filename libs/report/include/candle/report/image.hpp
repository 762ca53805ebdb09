#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

namespace candle {

/// Red, green and blue from 0 to 1.
using Colour = Eigen::Array3f;

struct Image {
  Image(int columns, int rows)
      : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows, Colour::Ones()) {}

  Colour& at(int x, int y) { return pixels[static_cast<size_t>(y) * width + x]; }
  [[nodiscard]] const Colour& at(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }

  /// At half the size, which smooths the edges.
  [[nodiscard]] Image halved() const;

  /// The bytes of a PNG file.
  [[nodiscard]] std::string png() const;

  int width;
  int height;
  std::vector<Colour> pixels;  ///< rows from the top
};

}  // namespace candle
