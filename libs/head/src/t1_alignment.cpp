#include "t1_alignment.hpp"

#include <algorithm>
#include <map>

namespace candle {

double share_astray(const NormalisedT1& t1, const Mesh& cortex) {
  constexpr double cell = 0.1;  // radians
  const Point centre = bounding_box(cortex.vertices).center();
  std::map<std::array<long, 3>, Point> crowns;
  for (const Point& vertex : cortex.vertices) {
    const Point offset = vertex - centre;
    const Point key = offset.normalized() / cell;
    Point& crown =
        crowns.try_emplace({std::lround(key.x()), std::lround(key.y()), std::lround(key.z())}, offset)
            .first->second;
    if (offset.squaredNorm() > crown.squaredNorm()) crown = offset;
  }
  const auto astray = std::ranges::count_if(crowns, [&](const auto& entry) {
    const Point beneath = centre + entry.second - 1.5 * millimetre * entry.second.normalized();
    const float level = t1.at(beneath);
    return t1.covers(beneath) && (level < darkest_brain || level > brightest_brain);
  });
  return static_cast<double>(astray) / static_cast<double>(crowns.size());
}

Point middle_of(const Volume& t1) { return t1.to_world * Point(t1.size.cast<double>() / 2); }

std::optional<Point> shift_to_scanner(Volume t1, const Mesh& cortex) {
  const Eigen::Affine3d to_scanner = t1.to_world;
  std::optional<Point> best;
  double least_astray = most_astray;
  for (const Point& shift : {Point(Point::Zero()), middle_of(t1)}) {
    t1.to_world = Eigen::Translation3d(-shift) * to_scanner;
    try {
      if (const double share = share_astray(NormalisedT1(t1, cortex, {}), cortex); share <= least_astray) {
        best = shift;
        least_astray = 0.75 * share;  // where the two are close, chance must not decide
      }
    } catch (const InputError&) {
      continue;  // the cortex lies off the image
    }
  }
  return best;
}

}  // namespace candle
