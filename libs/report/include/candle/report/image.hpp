#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <string>
#include <vector>

namespace candle {

/// Red, green and blue from 0 to 1.
using Colour = Eigen::Array3f;

struct Image {
  /// `grey` is 0 for black and 255 for white.
  Image(int columns, int rows, std::uint8_t grey = 255)
      : width(columns), height(rows), bytes(size_t{3} * columns * rows, grey) {}

  [[nodiscard]] size_t offset(int x, int y) const { return 3 * (static_cast<size_t>(y) * width + x); }

  [[nodiscard]] Colour at(int x, int y) const {
    return Eigen::Array3<std::uint8_t>::Map(&bytes[offset(x, y)]).cast<float>() / 255;
  }

  void set(int x, int y, const Colour& colour) {
    Eigen::Array3<std::uint8_t>::Map(&bytes[offset(x, y)]) =
        (colour.max(0).min(1) * 255 + 0.5F).cast<std::uint8_t>();
  }

  void blend(int x, int y, const Colour& colour, float share) {
    set(x, y, (1 - share) * at(x, y) + share * colour);
  }

  /// `part` must fit.
  void paste(const Image& part, int left, int top);

  /// The bytes of a PNG file.
  [[nodiscard]] std::string png() const;

  int width;
  int height;
  std::vector<std::uint8_t> bytes;  ///< red, green and blue, in rows from the top
};

}  // namespace candle
