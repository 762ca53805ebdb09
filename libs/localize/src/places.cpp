#include <cmath>

#include "result.hpp"

namespace candle {

std::string place_of(const Result& result, int region) {
  const std::string& anatomy = result.anatomy.names[region];
  return result.hemispheres[region] + " " +
         (anatomy.empty() ? "region " + result.head.atlas.names[region] : anatomy);
}

std::string coordinates_of(const Result& result, int region) {
  const Head& head = result.head;
  const Point at =
      head.placement.to_mni.value_or(Transform<frame::Surface, frame::Mni>())(head.regions.position[region]) /
      millimetre;
  return fmt::format("{}, {}, {}", std::lround(at.x()), std::lround(at.y()), std::lround(at.z()));
}

double distance_to(const Result& result, int region, const Points& points) {
  return (as_columns(points).colwise() - result.head.regions.position[region]).colwise().norm().minCoeff() /
         millimetre;
}

Points resected_points(const Result& result) {
  Points points;
  for (const int vertex : result.overlay.resection)
    points.push_back(result.head.cortex.mesh.vertices[vertex]);
  return points;
}

}  // namespace candle
