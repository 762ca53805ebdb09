#include "pen.hpp"

#include <algorithm>

namespace candle {
void Pen::line(Image& image, const Pixel& from, const Pixel& to) const {
  const double reach = (width + 1) / 2;
  const Eigen::Array2d low = (from.cwiseMin(to).array() - reach).ceil().max(0);
  const Eigen::Array2d high =
      (from.cwiseMax(to).array() + reach).min(Eigen::Array2d(image.width - 1, image.height - 1));
  if (!from.allFinite() || !to.allFinite() || (low > high).any()) return;
  const Pixel along = to - from;
  const Pixel to_share = along / std::max(along.squaredNorm(), 1e-12);
  for (auto y = static_cast<int>(low.y()); y <= high.y(); ++y) {
    for (auto x = static_cast<int>(low.x()); x <= high.x(); ++x) {
      const Pixel offset = Pixel(x, y) - from;
      const double cover = reach - (offset - std::clamp(offset.dot(to_share), 0.0, 1.0) * along).norm();
      if (cover > 0) image.blend(x, y, colour, static_cast<float>(std::min(cover, 1.0)));
    }
  }
}

}  // namespace candle
