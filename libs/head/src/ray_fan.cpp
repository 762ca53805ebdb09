#include "ray_fan.hpp"

#include "candle/core/quantile.hpp"
#include "candle/core/threads.hpp"
#include "candle/geometry/icosphere.hpp"

namespace candle {

RayFan::RayFan(const Eigen::AlignedBox3d& box)
    : centre_(box.center()), directions_(icosphere(5)), patches_(vertex_neighbours(directions_)) {
  for (Point& direction : directions_.vertices) direction = direction.cwiseProduct(box.sizes()).normalized();
  for (int ray = 0; ray < count(); ++ray) patches_[ray].push_back(ray);
}

RayValues RayFan::map(const std::function<double(Index)>& value_of) const {
  RayValues values(count());
  parallel_for(count(), [&](Index ray) { values[ray] = value_of(ray); });
  return values;
}

RayValues RayFan::rank_filtered(RayValues values, double share, int rounds) const {
  for (int round = 0; round < rounds; ++round) {
    const RayValues before = values;
    for (Index ray = 0; ray < count(); ++ray) {
      const auto patch = before(patches_[ray]);
      values[ray] = quantile(std::vector<double>(patch.begin(), patch.end()), share);
    }
  }
  return values;
}

RayValues RayFan::blurred(RayValues values, int rounds) const {
  for (int round = 0; round < rounds; ++round) {
    const RayValues before = values;
    for (Index ray = 0; ray < count(); ++ray) values[ray] = before(patches_[ray]).mean();
  }
  return values;
}

Mesh RayFan::surface(const RayValues& distances) const {
  Mesh mesh = directions_;
  for (Index ray = 0; ray < count(); ++ray) mesh.vertices[ray] = at(ray, distances[ray]);
  return mesh;
}

}  // namespace candle
