#include "traces.hpp"

#include <algorithm>
#include <cmath>

namespace candle {

// In each column a trace covers one stretch of pixels. Noting only its two ends makes a steep line as cheap
// as a flat one.
Image plot_traces(const Matrix& values, float largest, int width, int height, const Colour& colour) {
  Matrix ink = Matrix::Zero(width, height + 2);  // by column; at first, its changes from the top down
  const auto change = [&](int x, float y, float amount) {
    const auto pixel = static_cast<int>(y);
    const float below = y - static_cast<float>(pixel);
    ink(x, pixel) += amount * (1 - below);
    ink(x, pixel + 1) += amount * below;
  };
  const Index last = values.cols() - 1;
  const float middle = static_cast<float>(height - 1) / 2;
  for (const auto& row : values.rowwise()) {
    const auto y_at = [&](Index t) { return middle * (1 - std::clamp(row[t] / largest, -1.0F, 1.0F)); };
    float y = y_at(0);
    Index t = 0;
    for (int x = 0; x < width; ++x) {
      const double end = static_cast<double>(last * (x + 1)) / width;
      float top = y;
      float foot = y;
      const auto reach = [&](float place) {
        top = std::min(top, place);
        foot = std::max(foot, place);
      };
      while (static_cast<double>(t + 1) <= end) reach(y_at(++t));
      const auto onward = static_cast<float>(end - static_cast<double>(t));
      y = y_at(t) + onward * (y_at(std::min(t + 1, last)) - y_at(t));
      reach(y);
      change(x, top, 1);
      change(x, foot + 1, -1);
    }
  }

  Image image(width, height);
  for (int x = 0; x < width; ++x) {
    float lines = 0;
    for (int y = 0; y < height; ++y)
      if (lines += ink(x, y); lines > 0.01F) image.blend(x, y, colour, 1 - std::exp(-1.2F * lines));
  }
  return image;
}

}  // namespace candle
