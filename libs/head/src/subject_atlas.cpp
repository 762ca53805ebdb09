#include "candle/head/subject_atlas.hpp"

#include <algorithm>
#include <array>

#include "candle/core/threads.hpp"
#include "candle/formats/freesurfer.hpp"
#include "candle/geometry/icosphere.hpp"
#include "candle/geometry/point_search.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr int most_regions = 8192;

Path find_annotation(const Subject& subject, const std::string& choice, const std::string& hemisphere) {
  const Path path = choice;
  if (path.has_parent_path() || path.extension() == ".annot") {
    std::string name = path.filename().string();
    if (name.starts_with("lh.") || name.starts_with("rh.") || name.starts_with("?h.")) name.erase(0, 3);
    return path.parent_path() / (hemisphere + "." + name + (name.ends_with(".annot") ? "" : ".annot"));
  }
  const Path relative = Path("label") / (hemisphere + "." + choice + ".annot");
  const bool built_in = !fs::exists(subject.folder / relative) && choice == built_in_atlas;
  return (built_in ? template_folder() : subject.folder) / relative;
}

/// The first vertices of fsaverage and fsaverage6 are those of fsaverage5.
bool has_fsaverage_size(const Atlas& atlas) {
  return std::ranges::any_of(std::array{5, 6, 7}, [&](int level) {
    return std::ssize(atlas.vertex_region) == icosphere_vertex_count(level);
  });
}

std::vector<int> carried_over(const std::vector<int>& regions, const Path& sphere_file, Index vertices) {
  const Points sphere = read_freesurfer_surface(sphere_file).mesh.vertices;
  if (std::ssize(sphere) != vertices)
    throw InputError(sphere_file, "has {} vertices, but the white surface has {}", sphere.size(), vertices);
  Points standard =
      read_freesurfer_surface(template_folder() / "surf" / sphere_file.filename()).mesh.vertices;
  for (Point& point : standard) point.normalize();
  const PointSearch search(standard);
  std::vector<int> carried;
  carried.reserve(sphere.size());
  for (const Point& point : sphere) carried.push_back(regions[search.nearest(point.normalized())]);
  return carried;
}

Atlas load_hemisphere(const Subject& subject, const std::string& choice, const std::string& hemisphere,
                      Index vertices) {
  const Path file = find_annotation(subject, choice, hemisphere);
  Atlas atlas = read_annotation(file);
  const Path sphere = subject.folder / "surf" / (hemisphere + ".sphere.reg");
  std::error_code no_folder;
  const bool is_own = fs::equivalent(fs::absolute(file).parent_path(), subject.folder / "label", no_folder);
  const bool fits = std::ssize(atlas.vertex_region) == vertices;
  if (fits && (is_own || subject.is_template || !has_fsaverage_size(atlas))) return atlas;
  if (!has_fsaverage_size(atlas))
    throw InputError(file,
                     "labels {} vertices, but the cortex has {} and fsaverage has 10242, 40962 or 163842",
                     atlas.vertex_region.size(), vertices);
  if (!fs::exists(sphere))
    throw InputError(sphere, "is missing, and is needed to carry {} over from fsaverage",
                     file.filename().string());
  atlas.vertex_region = carried_over(atlas.vertex_region, sphere, vertices);
  return atlas;
}

bool is_medial_wall(const std::string& name) {
  const std::string lower = lower_case(name);
  return lower == "unknown" || lower == "corpuscallosum" || lower == "???" ||
         lower.find("medial_wall") != std::string::npos;
}

}  // namespace

Atlas load_atlas(const Subject& subject, const std::string& choice) {
  const Index left = subject.cortex.left_vertices;
  std::array<Atlas, 2> halves;
  parallel_for(2, [&](Index side) {
    halves[side] = load_hemisphere(subject, choice.empty() ? built_in_atlas : choice, side == 0 ? "lh" : "rh",
                                   side == 0 ? left : std::ssize(subject.cortex.mesh.vertices) - left);
  });
  Atlas atlas;
  for (const Atlas& half : halves) {
    std::vector<int> renumbered;
    for (const std::string& name : half.names) {
      renumbered.push_back(is_medial_wall(name) ? no_region : static_cast<int>(atlas.names.size()));
      if (renumbered.back() != no_region) atlas.names.push_back(name);
    }
    for (const int region : half.vertex_region)
      atlas.vertex_region.push_back(region == no_region ? no_region : renumbered[region]);
  }
  if (std::ranges::max(atlas.vertex_region) == no_region)
    throw InputError(choice, "labels no part of the cortex");
  if (atlas.names.size() > most_regions)
    throw InputError(choice, "has {} regions; the limit is {}", atlas.names.size(), most_regions);
  return atlas;
}

}  // namespace candle
