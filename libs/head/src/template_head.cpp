#include "candle/head/template_head.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/formats/fif.hpp"
#include "candle/formats/freesurfer.hpp"
#include "candle/formats/gifti.hpp"
#include "candle/geometry/remesh.hpp"
#include "candle/geometry/surface_search.hpp"
#include "candle/head/subject_atlas.hpp"

namespace candle {
namespace {

constexpr int regions_per_hemisphere = 497;

/// The flat map leaves out the medial wall, which is not cortex, but also a seam along each of its cuts.
/// Shrinking what it leaves out, and growing it again, keeps only the wall.
std::vector<bool> medial_wall(const Mesh& white, const Mesh& flat) {
  std::vector<bool> wall(white.vertices.size(), true);
  for (const Triangle& triangle : flat.triangles)
    for (const int vertex : triangle) wall[vertex] = false;
  const Neighbours neighbours = vertex_neighbours(white);
  for (const bool spreading : {false, false, false, true, true, true}) {
    const std::vector<bool> before = wall;
    for (size_t vertex = 0; vertex < wall.size(); ++vertex)
      if (std::ranges::any_of(neighbours[vertex], [&](int other) { return before[other] == spreading; }))
        wall[vertex] = spreading;
  }
  return wall;
}

void write_hemisphere(const Path& source, const std::string& side, const Path& folder) {
  const auto read = [&](const std::string& kind) {
    return read_gifti_surface(source / (kind + "_" + side + ".gii.gz"));
  };
  const std::string prefix = side.substr(0, 1) + "h";
  const Mesh white = read("white");
  Mesh sphere = read("sphere");
  write_freesurfer_surface(folder / "surf" / (prefix + ".white"), white);
  write_freesurfer_surface(folder / "surf" / (prefix + ".sphere.reg"), sphere);

  std::vector<double> areas = vertex_areas(white);
  const std::vector<bool> wall = medial_wall(white, read("flat"));
  for (size_t vertex = 0; vertex < areas.size(); ++vertex) {
    if (wall[vertex]) areas[vertex] = 0;
    sphere.vertices[vertex].normalize();
  }
  Atlas atlas{.names = {},
              .vertex_region = equal_area_patches(sphere.vertices, areas, regions_per_hemisphere)};
  for (int region = 0; region < regions_per_hemisphere; ++region)
    atlas.names.push_back(fmt::format("{}_{:03}", prefix, region));
  write_annotation(folder / "label" / fmt::format("{}.{}.annot", prefix, built_in_atlas), atlas);
}

/// All three shells along the same rays. The source has no outer skull, so bone takes half of the room under
/// the skin, up to a usual thickness. The scalp leaves out the neck and chin, where no electrode sits.
Shells derive_shells(const Mesh& head, const Mesh& inner_skull) {
  constexpr double thickest_skull = 7 * millimetre;
  constexpr double farthest_skin = 50 * millimetre;
  const Point centre = centroid(inner_skull.vertices);
  const SurfaceSearch skin(head);
  Shells shells{.scalp = inner_skull, .outer_skull = inner_skull, .inner_skull = inner_skull};
  for (size_t vertex = 0; vertex < inner_skull.vertices.size(); ++vertex) {
    const Point& start = inner_skull.vertices[vertex];
    const Point direction = (start - centre).normalized();
    const double room = std::min(skin.first_hit(start, direction).value_or(farthest_skin), farthest_skin);
    shells.scalp.vertices[vertex] += room * direction;
    shells.outer_skull.vertices[vertex] += std::min(room / 2, thickest_skull) * direction;
  }
  smooth(shells.scalp, 1);
  return shells;
}

}  // namespace

void write_template_head(const Path& fsaverage5, const Path& fsaverage, const Path& folder) {
  for (const char* part : {"surf", "label", "bem"}) create_output_folder(folder / part);
  for (const char* side : {"left", "right"}) write_hemisphere(fsaverage5, side, folder);

  // The source's inner skull is folded over itself at the base; a fresh mesh is not.
  auto inner_skull =
      remeshed(read_fif_surfaces(fsaverage / "fsaverage-inner_skull-bem.fif").front(), default_subdivisions);
  if (!inner_skull) throw InputError(fsaverage, "its inner skull is no closed shell");
  smooth(*inner_skull, 1);
  const Shells shells =
      derive_shells(read_fif_surfaces(fsaverage / "fsaverage-head.fif").front(), *inner_skull);
  write_freesurfer_surface(folder / "bem/outer_skin.surf", shells.scalp);
  write_freesurfer_surface(folder / "bem/outer_skull.surf", shells.outer_skull);
  write_freesurfer_surface(folder / "bem/inner_skull.surf", shells.inner_skull);
}

}  // namespace candle
