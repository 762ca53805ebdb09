#include "candle/report/cortex_strip.hpp"

#include <algorithm>
#include <array>

#include "candle/report/heat_colour.hpp"
#include "raster.hpp"

namespace candle {

std::string draw_cortex_strip(const Head& head, const Vector& map, const std::vector<int>& active,
                              const std::vector<int>& truth) {
  constexpr int width = 300;  // of one view, at twice the size that is shown
  constexpr int height = 240;
  const Colour grey = Colour::Constant(0.86F);
  std::vector<Colour> of_region(head.atlas.names.size(), grey);
  for (const int region : truth) of_region[region] = Colour(0.15F, 0.45F, 0.95F);
  for (const int region : active)
    of_region[region] = heat_colour(map[region] / std::max(map.maxCoeff(), 1e-30F));
  std::vector<Colour> colours;
  for (const int region : head.atlas.vertex_region)
    colours.push_back(region == no_region ? grey : of_region[region]);

  const Mesh& mesh = head.cortex.mesh;
  const std::span<const Triangle> both(mesh.triangles);
  const auto right =
      std::span(std::ranges::find_if(
                    both, [&](const Triangle& triangle) { return triangle[0] >= head.cortex.left_vertices; }),
                both.end());
  const auto left = both.first(both.size() - right.size());
  const Point x = Point::UnitX();
  const Point z = Point::UnitZ();
  const std::array parts = {left, left, both, both, right, right};
  const std::array<Point, 6> eyes = {-x, x, z, -z, -x, x};
  const std::array<Point, 6> ups = {z, z, -x, x, z, z};
  const Points normals = vertex_normals(mesh);
  const Eigen::AlignedBox3d box = bounding_box(mesh.vertices);
  Image strip(6 * width, height);
  for (int view = 0; view < 6; ++view) {
    Scene scene(width, height, box, eyes[view], ups[view], 0.95 * width / box.sizes().maxCoeff());
    scene.draw(mesh.vertices, normals, parts[view], colours);
    for (int row = 0; row < height; ++row)
      std::copy_n(&scene.image().at(0, row), width, &strip.at(view * width, row));
  }
  return strip.halved().png();
}

}  // namespace candle
