#include "candle/head/subject_atlas.hpp"

#include <algorithm>
#include <array>
#include <regex>
#include <span>

#include "candle/core/threads.hpp"
#include "candle/formats/freesurfer.hpp"
#include "candle/formats/gifti.hpp"
#include "candle/geometry/icosphere.hpp"
#include "candle/geometry/point_search.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr int most_regions = 8192;

struct Hemisphere {
  Hemisphere(const Subject& subject, bool left)
      : is_left(left),
        prefix(left ? "lh" : "rh"),
        first(left ? 0 : subject.cortex.left_vertices),
        count(left ? subject.cortex.left_vertices : subject.cortex.mesh.vertices.size() - first) {}

  [[nodiscard]] std::span<const Point> part_of(const Points& points) const {
    return std::span(points).subspan(first, count);
  }
  [[nodiscard]] Points on_template(const char* surface) const {
    return read_freesurfer_surface(template_folder() / "surf" / (prefix + surface)).mesh.vertices;
  }

  bool is_left;
  std::string prefix;
  size_t first;
  size_t count;
};

/// One hemisphere's file, given either one's name, or for an .annot the name without its hemisphere.
std::string name_for(const std::string& name, const Hemisphere& side) {
  for (const auto& [left, right] : {std::pair("lh", "rh"), std::pair("L", "R"), std::pair("left", "right")}) {
    const std::regex mark(fmt::format(R"((^|[._-])({}|{}|\?h)([._-]))", left, right));
    if (std::regex_search(name, mark))
      return std::regex_replace(name, mark, fmt::format("$1{}$3", side.is_left ? left : right),
                                std::regex_constants::format_first_only);
  }
  return side.prefix + "." + name + (name.ends_with(".annot") || name.ends_with(".gii") ? "" : ".annot");
}

Path find_labels(const Subject& subject, const std::string& choice, const Hemisphere& side) {
  if (names_atlas_file(choice))
    return Path(choice).replace_filename(name_for(Path(choice).filename().string(), side));
  const Path relative = Path("label") / (side.prefix + "." + choice + ".annot");
  const bool built_in = !fs::exists(subject.folder / relative) && choice == built_in_atlas;
  return (built_in ? template_folder() : subject.folder) / relative;
}

/// The first vertices of fsaverage and fsaverage6 are those of fsaverage5.
bool has_fsaverage_size(const Atlas& atlas) {
  return std::ranges::any_of(std::array{5, 6, 7}, [&](int level) {
    return std::ssize(atlas.vertex_region) == icosphere_vertex_count(level);
  });
}

std::vector<int> nearest_regions(const std::vector<int>& regions, const Points& labelled,
                                 const Points& queries) {
  const PointSearch search(labelled);
  std::vector<int> found;
  found.reserve(queries.size());
  for (const Point& point : queries) found.push_back(regions[search.nearest(point)]);
  return found;
}

Points directions_of(std::span<const Point> sphere) {
  Points directions;
  directions.reserve(sphere.size());
  for (const Point& point : sphere) directions.push_back(point.normalized());
  return directions;
}

Path sphere_file(const Subject& subject, const Hemisphere& side) {
  return subject.folder / "surf" / (side.prefix + ".sphere.reg");
}

/// Empty if the subject has none.
Points registration_sphere(const Subject& subject, const Hemisphere& side) {
  if (!subject.sphere.empty()) return directions_of(side.part_of(subject.sphere));
  const Path file = sphere_file(subject, side);
  if (!fs::exists(file)) return {};
  const Points sphere = read_freesurfer_surface(file).mesh.vertices;
  if (sphere.size() != side.count)
    throw InputError(file, "has {} vertices, but the cortex has {}", sphere.size(), side.count);
  return directions_of(sphere);
}

/// Sets `approximate` if it had to do without the registration sphere.
Atlas load_hemisphere(const Subject& subject, const std::string& choice, const Hemisphere& side,
                      bool& approximate) {
  const Path file = find_labels(subject, choice, side);
  Atlas atlas = file.extension() == ".annot" ? read_annotation(file) : read_gifti_labels(file);
  std::error_code no_folder;
  const auto lies_in = [&](const Path& folder) {
    return fs::equivalent(fs::absolute(file).parent_path(), folder, no_folder);
  };
  const bool is_own = lies_in(subject.folder / "label") || lies_in(subject.folder);
  if (atlas.vertex_region.size() == side.count &&
      (is_own || subject.is_template || !has_fsaverage_size(atlas)))
    return atlas;
  if (!has_fsaverage_size(atlas))
    throw InputError(file,
                     "labels {} vertices, but the cortex has {} and fsaverage has 10242, 40962 or 163842",
                     atlas.vertex_region.size(), side.count);

  if (const Points sphere = registration_sphere(subject, side); !sphere.empty()) {
    atlas.vertex_region =
        nearest_regions(atlas.vertex_region, directions_of(side.on_template(".sphere.reg")), sphere);
    return atlas;
  }
  // Anatomical names must not be guessed, but the built-in regions only divide the cortex.
  if (choice != built_in_atlas)
    throw InputError(sphere_file(subject, side), "is missing, and is needed to carry {} over from fsaverage",
                     file.filename().string());
  approximate = true;
  const auto vertices = side.part_of(subject.cortex.mesh.vertices);
  atlas.vertex_region =
      nearest_regions(atlas.vertex_region, transformed(side.on_template(".white"), subject.from_template),
                      {vertices.begin(), vertices.end()});
  return atlas;
}

bool is_medial_wall(const std::string& name) {
  const std::string lower = lower_case(name);
  return lower == "unknown" || lower == "corpuscallosum" || lower == "???" || lower.contains("medial_wall");
}

std::vector<bool> used_regions(const Atlas& atlas) {
  std::vector<bool> used(atlas.names.size());
  for (const int region : atlas.vertex_region)
    if (region != no_region) used[region] = true;
  return used;
}

}  // namespace

bool names_atlas_file(const std::string& choice) {
  return Path(choice).has_parent_path() || choice.ends_with(".annot") || choice.ends_with(".gii");
}

std::vector<int> regions_on_template(const Subject& subject, const Atlas& atlas) {
  if (subject.is_template) return atlas.vertex_region;
  std::vector<int> regions;
  for (const bool left : {true, false}) {
    const Hemisphere side(subject, left);
    const Points sphere = registration_sphere(subject, side);
    if (sphere.empty())
      throw InputError(sphere_file(subject, side), "is missing, and is needed to place maps");
    const auto own = std::span(atlas.vertex_region).subspan(side.first, side.count);
    const auto found =
        nearest_regions({own.begin(), own.end()}, sphere, directions_of(side.on_template(".sphere.reg")));
    regions.insert(regions.end(), found.begin(), found.end());
  }
  return regions;
}

Atlas load_atlas(const Subject& subject, const std::string& choice, Names& notes) {
  std::array<Atlas, 2> halves;
  std::array<bool, 2> approximate = {false, false};
  parallel_for(2, [&](Index side) {
    halves[side] = load_hemisphere(subject, choice.empty() ? built_in_atlas : choice, {subject, side == 0},
                                   approximate[side]);
  });
  if (approximate[0] || approximate[1])
    notes.emplace_back(
        "The subject has no registration sphere, so its regions are those of the nearest template vertices.");

  // Label GIfTIs may share one table, in which each hemisphere has its own entries.
  const auto is_shared_table = choice.ends_with(".gii") && halves[0].names == halves[1].names;
  const std::array used = {used_regions(halves[0]), used_regions(halves[1])};
  Atlas atlas;
  for (size_t side = 0; side < 2; ++side) {
    std::vector<int> renumbered;
    for (const std::string& name : halves[side].names) {
      const size_t region = renumbered.size();
      const bool dropped =
          is_medial_wall(name) || (is_shared_table && !used[side][region] && used[1 - side][region]);
      renumbered.push_back(dropped ? no_region : static_cast<int>(atlas.names.size()));
      if (!dropped) atlas.names.push_back(name);
    }
    for (const int region : halves[side].vertex_region)
      atlas.vertex_region.push_back(region == no_region ? no_region : renumbered[region]);
  }
  if (std::ranges::max(atlas.vertex_region) == no_region)
    throw InputError(choice, "labels no part of the cortex");
  if (atlas.names.size() > most_regions)
    throw InputError(choice, "has {} regions; the limit is {}", atlas.names.size(), most_regions);
  return atlas;
}

}  // namespace candle
