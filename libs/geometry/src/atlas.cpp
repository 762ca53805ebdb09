#include "candle/geometry/atlas.hpp"

#include <set>

namespace candle {

Regions measure_regions(const Mesh& cortex, const Atlas& atlas) {
  const std::vector<double> areas = vertex_areas(cortex);
  Eigen::VectorXd area = Eigen::VectorXd::Zero(std::ssize(atlas.names));
  Points position(atlas.names.size(), Point::Zero());
  for (size_t vertex = 0; vertex < areas.size(); ++vertex) {
    const int region = atlas.vertex_region[vertex];
    if (region == no_region) continue;
    area[region] += areas[vertex];
    position[region] += areas[vertex] * cortex.vertices[vertex];
  }
  for (Index region = 0; region < area.size(); ++region)
    if (area[region] > 0) position[region] /= area[region];
  return {.area = area.cast<float>(), .position = position};
}

Neighbours region_neighbours(const Mesh& cortex, const Atlas& atlas) {
  std::vector<std::set<int>> touching(atlas.names.size());
  for (const Triangle& triangle : cortex.triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const int a = atlas.vertex_region[triangle[corner]];
      const int b = atlas.vertex_region[triangle[(corner + 1) % 3]];
      if (a == b || a == no_region || b == no_region) continue;
      touching[a].insert(b);
      touching[b].insert(a);
    }
  }
  Neighbours neighbours;
  for (const auto& regions : touching) neighbours.emplace_back(regions.begin(), regions.end());
  return neighbours;
}

}  // namespace candle
