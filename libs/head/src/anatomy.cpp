#include "candle/head/anatomy.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "candle/formats/freesurfer.hpp"
#include "candle/formats/volumes.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// The parcels of Desikan et al. (2006) as FreeSurfer numbers them, from 1000 on the left and 2000 on the
/// right.
const Names desikan_parcels = {"",
                               "bankssts",
                               "caudalanteriorcingulate",
                               "caudalmiddlefrontal",
                               "",
                               "cuneus",
                               "entorhinal",
                               "fusiform",
                               "inferiorparietal",
                               "inferiortemporal",
                               "isthmuscingulate",
                               "lateraloccipital",
                               "lateralorbitofrontal",
                               "lingual",
                               "medialorbitofrontal",
                               "middletemporal",
                               "parahippocampal",
                               "paracentral",
                               "parsopercularis",
                               "parsorbitalis",
                               "parstriangularis",
                               "pericalcarine",
                               "postcentral",
                               "posteriorcingulate",
                               "precentral",
                               "precuneus",
                               "rostralanteriorcingulate",
                               "rostralmiddlefrontal",
                               "superiorfrontal",
                               "superiorparietal",
                               "superiortemporal",
                               "supramarginal",
                               "frontalpole",
                               "temporalpole",
                               "transversetemporal",
                               "insula"};

std::optional<Atlas> parcels_on_surface(const Head& head, const Path& folder) {
  if (!fs::exists(folder / "label/lh.aparc.annot") || !fs::exists(folder / "label/rh.aparc.annot"))
    return std::nullopt;
  Atlas both = read_annotation(folder / "label/lh.aparc.annot");
  const Atlas right = read_annotation(folder / "label/rh.aparc.annot");
  for (const int parcel : right.vertex_region)
    both.vertex_region.push_back(parcel == no_region ? no_region
                                                     : parcel + static_cast<int>(both.names.size()));
  both.names.insert(both.names.end(), right.names.begin(), right.names.end());
  return both.vertex_region.size() == head.cortex.mesh.vertices.size() ? std::optional(both) : std::nullopt;
}

std::optional<Atlas> parcels_in_volume(const Head& head, const Path& folder) {
  if (!fs::exists(folder / "mri/aparc+aseg.mgz") || !head.placement.to_scanner) return std::nullopt;
  const Volume labels = read_volume(folder / "mri/aparc+aseg.mgz");
  const Eigen::Affine3d to_voxels = labels.to_world.inverse() * head.placement.to_scanner->affine;
  const Points normals = vertex_normals(head.cortex.mesh);
  Atlas atlas{.names = desikan_parcels, .vertex_region = {}};
  for (size_t vertex = 0; vertex < normals.size(); ++vertex) {
    const Point voxel =
        (to_voxels * (head.cortex.mesh.vertices[vertex] + millimetre * normals[vertex])).array().round();
    const Eigen::Array3i at =
        labels.holds(voxel) ? Eigen::Array3i(voxel.cast<int>()) : Eigen::Array3i::Zero();
    const float label = labels.values[labels.offset(at[0], at[1], at[2])];
    const int parcel = label > 1000 && label < 3000 ? static_cast<int>(label) % 1000 : 0;
    atlas.vertex_region.push_back(parcel > 0 && parcel < std::ssize(desikan_parcels) ? parcel : no_region);
  }
  return atlas;
}

/// The parcel that holds most of each region's vertices.
Names majority_names(const Atlas& regions, const Atlas& parcels) {
  std::vector<std::map<int, int>> votes(regions.names.size());
  for (size_t vertex = 0; vertex < regions.vertex_region.size(); ++vertex)
    if (regions.vertex_region[vertex] != no_region && parcels.vertex_region[vertex] != no_region)
      ++votes[regions.vertex_region[vertex]][parcels.vertex_region[vertex]];
  Names names;
  for (const auto& tally : votes)
    names.push_back(tally.empty() ? ""
                                  : parcels.names[std::ranges::max_element(tally, {}, [](const auto& vote) {
                                                    return vote.second;
                                                  })->first]);
  return names;
}

}  // namespace

std::string approximate_lobe(const Point& mni) {
  const double x = std::abs(mni.x()) / millimetre;
  const double y = mni.y() / millimetre;
  const double z = mni.z() / millimetre;
  const double sylvian_fissure = std::min(-7 - 0.65 * y, 17.0);
  const double central_sulcus = -39 + 0.5 * x;
  if (y < (x < 30 ? -56 : -66) - 0.6 * std::max(0.0, z - 5)) return "occipital lobe";
  if (x > 28 && x < 41 && y > -24 && y < 20 && z > -14 - 0.3 * std::min(y, 0.0) && z < 14 - 0.3 * y)
    return "insula";
  if (y < 24 && z < sylvian_fissure && x > (z < -4 ? 15 : 32))
    return y > -20 ? "anterior temporal lobe" : "temporal lobe";
  return y > central_sulcus ? "frontal lobe" : "parietal lobe";
}

Anatomy find_anatomy(const Head& head) {
  constexpr size_t fewest_small_regions = 200;
  const YAML::Node found = YAML::Load(head.configuration.substr(
      std::min(head.configuration.rfind("\nfound_folder: "), head.configuration.size())));
  const auto path_of = [&](const char* key) { return found.IsMap() ? found[key].as<std::string>("") : ""; };
  Anatomy anatomy{.names = Names(head.atlas.names.size()), .t1 = path_of("found_t1")};
  if (!fs::exists(anatomy.t1) || !head.placement.to_scanner) anatomy.t1.clear();

  const Path folder = path_of("found_folder");
  auto parcels = folder.empty() ? std::nullopt : parcels_on_surface(head, folder);
  if (!parcels && !folder.empty()) parcels = parcels_in_volume(head, folder);
  if (parcels) anatomy.names = majority_names(head.atlas, *parcels);
  if (head.placement.to_mni && anatomy.names.size() >= fewest_small_regions)
    for (size_t region = 0; region < anatomy.names.size(); ++region)
      if (anatomy.names[region].empty())
        anatomy.names[region] =
            approximate_lobe((*head.placement.to_mni)(head.regions.position[region])) + " (approximate)";
  return anatomy;
}

Names region_hemispheres(const Head& head) {
  Names hemispheres(head.atlas.names.size());
  for (int vertex = 0; const int region : head.atlas.vertex_region) {
    if (region != no_region) hemispheres[region] = vertex < head.cortex.left_vertices ? "left" : "right";
    ++vertex;
  }
  return hemispheres;
}

}  // namespace candle
