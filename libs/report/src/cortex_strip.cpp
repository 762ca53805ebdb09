#include "candle/report/cortex_strip.hpp"

#include <algorithm>
#include <array>

#include "candle/report/heat_colour.hpp"
#include "raster.hpp"

namespace candle {

std::string draw_cortex_strip(const Head& head, const Vector& map, const std::vector<int>& active,
                              const std::vector<int>& truth) {
  constexpr int width = 150;  // of one view
  constexpr int height = 120;
  const Colour grey = Colour::Constant(0.86F);
  std::vector<Colour> of_region(head.atlas.names.size(), grey);
  for (const int region : truth) of_region[region] = Colour(0.15F, 0.45F, 0.95F);
  for (const int region : active)
    of_region[region] = heat_colour(map[region] / std::max(map.maxCoeff(), 1e-30F));
  std::vector<Colour> colours;
  for (const int region : head.atlas.vertex_region)
    colours.push_back(region == no_region ? grey : of_region[region]);

  const Mesh& mesh = head.cortex.mesh;
  const auto is_left = [&](const Triangle& triangle) { return triangle[0] < head.cortex.left_vertices; };
  const auto views = standard_viewpoints(mesh.triangles, std::ranges::count_if(mesh.triangles, is_left));
  const Points normals = vertex_normals(mesh);
  const Eigen::AlignedBox3d box = bounding_box(mesh.vertices);
  Image strip(6 * width, height);
  for (int left = 0; const Viewpoint& view : {views[0], views[3], views[1], views[4], views[5], views[2]}) {
    Scene scene(width, height, box, view.eye, view.up, 0.95 * width / box.sizes().maxCoeff());
    scene.draw(mesh.vertices, normals, view.triangles, colours);
    strip.paste(scene.image(), std::exchange(left, left + width), 0);
  }
  return strip.png();
}

}  // namespace candle
