#include "map_files.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "candle/formats/freesurfer.hpp"
#include "candle/formats/gifti.hpp"
#include "candle/formats/volumes.hpp"
#include "candle/geometry/icosphere.hpp"
#include "candle/geometry/mni152.hpp"
#include "candle/head/subject_atlas.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr std::array<std::array<std::string_view, 2>, 6> hemisphere_marks = {{{"hemi-L", "hemi-R"},
                                                                              {"lh.", "rh."},
                                                                              {".L.", ".R."},
                                                                              {"_L.", "_R."},
                                                                              {"_left.", "_right."},
                                                                              {"_lh_", "_rh_"}}};

/// A name without its ending, or nothing if that is no map's.
std::string map_stem(std::string_view name) {
  if (name.ends_with(".gz")) name.remove_suffix(3);
  if (name.starts_with('.') || name.ends_with(".surf.gii") || name.ends_with(".label.gii")) return "";
  for (const std::string_view ending : {".nii", ".mgh", ".mgz", ".func.gii", ".shape.gii", ".gii"})
    if (name.ends_with(ending)) return std::string(name.substr(0, name.size() - ending.size()));
  return "";
}

bool is_gifti(const Path& file) { return file.extension() == ".gii" || file.stem().extension() == ".gii"; }

MapFile pair_up(const Path& file, const std::set<Path>& files) {
  const std::string name = file.filename();
  for (const auto& [left, right] : hemisphere_marks) {
    const size_t place = name.find(left);
    if (place == std::string::npos) continue;
    const Path other = file.parent_path() / std::string(name).replace(place, left.size(), right);
    if (!files.contains(other)) continue;
    std::string stem = map_stem(name);
    stem.erase(place, left.size());
    return {.name = stem.substr(0, stem.find_last_not_of("._-") + 1), .file = file, .right = other};
  }
  return {.name = map_stem(name), .file = file, .right = {}};
}

/// The first vertices of fsaverage and fsaverage6 are those of fsaverage5.
Vector read_hemisphere(const Path& file, Index vertices) {
  Vector values;
  if (is_gifti(file)) {
    const std::vector<double> read = read_gifti_values(file);
    values = Eigen::VectorXd::Map(read.data(), std::ssize(read)).cast<float>();
  } else {
    const Volume read = read_volume(file);
    values = Vector::Map(read.values.data(), std::ssize(read.values));
  }
  if (std::ranges::none_of(std::array{5, 6, 7},
                           [&](int level) { return values.size() == icosphere_vertex_count(level); }))
    throw InputError(file, "has {} values, but a hemisphere of fsaverage has 10242, 40962 or 163842",
                     values.size());
  return values.array().isFinite().select(values, 0).head(vertices);
}

Cortex grey_matter_in_mni152() {
  constexpr double half_thickness = 1.25 * millimetre;
  const Eigen::Affine3d to_mni152 = mni305_to_mni152();
  const Mesh left = read_freesurfer_surface(template_folder() / "surf/lh.white").mesh;
  Mesh mesh = joined(left, read_freesurfer_surface(template_folder() / "surf/rh.white").mesh);
  const Points normals = vertex_normals(mesh);
  for (size_t i = 0; Point& vertex : mesh.vertices)
    vertex = to_mni152 * Point(vertex + half_thickness * normals[i++]);
  return {.mesh = mesh, .left_vertices = static_cast<int>(left.vertices.size())};
}

}  // namespace

std::vector<MapFile> find_maps(const Path& folder) {
  std::set<Path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    if (!entry.is_directory() && !map_stem(entry.path().filename().string()).empty())
      files.insert(entry.path());
  std::vector<MapFile> maps;
  std::set<Path> rights;
  for (const Path& file : files) {
    if (rights.contains(file)) continue;
    maps.push_back(pair_up(file, files));
    rights.insert(maps.back().right);
  }
  if (maps.empty()) throw InputError(folder, "holds no NIfTI, MGH or GIfTI map, and no *coordinates.tsv");
  return maps;
}

MapSpace::MapSpace(const Subject& subject, const Atlas& atlas)
    : cortex_(grey_matter_in_mni152()), vertex_region_(regions_on_template(subject, atlas)) {
  const Regions regions =
      measure_regions(cortex_.mesh, {.names = atlas.names, .vertex_region = vertex_region_});
  const std::vector<double> areas = vertex_areas(cortex_.mesh);
  share_ = Vector::Zero(std::ssize(areas));
  for (Index vertex = 0; vertex < share_.size(); ++vertex)
    if (const int region = vertex_region_[vertex]; region != no_region)
      share_[vertex] = static_cast<float>(areas[vertex]) / regions.area[region];
  positions_ = regions.position;
  // A region without vertices goes where no peak or smoothing reaches it.
  for (Index region = 0; region < regions.area.size(); ++region)
    if (regions.area[region] == 0) positions_[region] = Point::Ones();
}

Vector MapSpace::vertex_values(const MapFile& map) const {
  Vector values(share_.size());
  if (!map.right.empty()) {
    values << read_hemisphere(map.file, cortex_.left_vertices),
        read_hemisphere(map.right, share_.size() - cortex_.left_vertices);
    return values;
  }
  const Volume volume = is_gifti(map.file) ? Volume() : read_volume(map.file);
  if (volume.size.minCoeff() <= 1)
    throw InputError(map.file,
                     "is no volume, and has no other hemisphere beside it, as in lh.NAME and rh.NAME");
  const Eigen::Affine3d to_voxel = volume.to_world.inverse();
  for (Index i = 0; const Point& vertex : cortex_.mesh.vertices)
    values[i++] = volume.interpolate(to_voxel * vertex);
  return values;
}

Vector MapSpace::read(const MapFile& map) const {
  const Vector values = vertex_values(map).cwiseProduct(share_);
  Vector means = Vector::Zero(std::ssize(positions_));
  for (Index vertex = 0; vertex < values.size(); ++vertex)
    if (const int region = vertex_region_[vertex]; region != no_region) means[region] += values[vertex];
  return means;
}

}  // namespace candle
