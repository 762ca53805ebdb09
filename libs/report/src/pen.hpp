#pragma once

#include <string_view>

#include "candle/report/image.hpp"

namespace candle {

/// x to the right and y down, from the centre of the top left pixel.
using Pixel = Eigen::Vector2d;

/// Draws with a round tip and smooth edges. What falls outside the image is left out.
struct Pen {
  void line(Image& image, const Pixel& from, const Pixel& to) const;
  void dot(Image& image, const Pixel& place) const { line(image, place, place); }

  Colour colour;
  double width;  ///< in pixels
};

}  // namespace candle
