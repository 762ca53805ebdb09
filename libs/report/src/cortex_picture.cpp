#include "candle/report/cortex_picture.hpp"

#include <algorithm>
#include <array>

#include "candle/core/threads.hpp"
#include "raster.hpp"

namespace candle {
namespace {

constexpr int view_width = 720;  // drawn at twice the size that is shown
constexpr int view_height = 540;

std::vector<Colour> vertex_colours(const Atlas& atlas, const Vector& map, const std::vector<int>& active) {
  const Colour grey = Colour::Constant(0.86F);
  std::vector<Colour> of_region(atlas.names.size(), grey);
  const Vector strengths = map(active);
  for (const int region : active) {
    const float span = strengths.maxCoeff() - strengths.minCoeff();
    of_region[region] = heat_colour(span > 0 ? (map[region] - strengths.minCoeff()) / span : 1);
  }
  std::vector<Colour> colours;
  colours.reserve(atlas.vertex_region.size());
  for (const int region : atlas.vertex_region)
    colours.push_back(region == no_region ? Colour(0.75F * grey) : of_region[region]);
  return colours;
}

}  // namespace

Colour heat_colour(float share) {
  const std::array<Colour, 4> stops = {Colour(0.55F, 0.08F, 0.2F), Colour(0.92F, 0.2F, 0.1F),
                                       Colour(1, 0.62F, 0.05F), Colour(1, 1, 0.35F)};
  const float place = std::clamp(share, 0.0F, 1.0F) * (stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
  return stops[below] + (place - static_cast<float>(below)) * (stops[below + 1] - stops[below]);
}

std::vector<CortexView> draw_cortex(const Head& head, const Vector& map, const std::vector<int>& active) {
  const Mesh& mesh = head.cortex.mesh;
  const auto is_left = [&](const Triangle& triangle) { return triangle[0] < head.cortex.left_vertices; };
  const std::span<const Triangle> both(mesh.triangles);
  const auto left = both.first(std::ranges::count_if(both, is_left));
  const auto right = both.subspan(left.size());

  struct Viewpoint {
    const char* caption;
    std::span<const Triangle> triangles;
    Point eye;
    Point up;
  };
  const std::array<Viewpoint, 6> viewpoints = {
      {{"Left, lateral", left, -Point::UnitX(), Point::UnitZ()},
       {"From above, left side up", both, Point::UnitZ(), -Point::UnitX()},
       {"Right, lateral", right, Point::UnitX(), Point::UnitZ()},
       {"Left, medial", left, Point::UnitX(), Point::UnitZ()},
       {"From below, right side up", both, -Point::UnitZ(), Point::UnitX()},
       {"Right, medial", right, -Point::UnitX(), Point::UnitZ()}}};
  const Points normals = vertex_normals(mesh);
  const std::vector<Colour> colours = vertex_colours(head.atlas, map, active);
  const Eigen::AlignedBox3d box = bounding_box(mesh.vertices);
  const double scale =
      0.96 * std::min(view_width / box.sizes().y(), view_height / std::max(box.sizes().x(), box.sizes().z()));
  std::vector<CortexView> views(viewpoints.size());
  parallel_for(std::ssize(views), [&](Index index) {
    const Viewpoint& viewpoint = viewpoints[index];
    Scene scene(view_width, view_height, box, viewpoint.eye, viewpoint.up, scale);
    scene.draw(mesh.vertices, normals, viewpoint.triangles, colours);
    views[index] = {.caption = viewpoint.caption, .png = scene.image().halved().png()};
  });
  return views;
}

}  // namespace candle
