#include "candle/head/mask.hpp"

#include <algorithm>
#include <set>

#include "candle/formats/label.hpp"
#include "candle/formats/volumes.hpp"

namespace candle {
namespace {

bool is_left(const Label& label, const Path& file) {
  const std::string name = lower_case(file.filename().string());
  for (const auto word : words(name, "._-"))
    if (word == "lh" || word == "rh") return word == "lh";
  if (as_columns(label.positions).isZero()) throw InputError(file, "must have lh or rh in its name");
  return centroid(label.positions).x() < 0;
}

std::vector<int> vertices_in_label(const Head& head, const Path& file) {
  constexpr double farthest_mean = 8 * millimetre;  // its positions may be those of the pial surface
  const Label label = read_label(file);
  if (label.vertices.empty()) return {};
  const Points& cortex = head.cortex.mesh.vertices;
  const bool left = is_left(label, file);
  const int first = left ? 0 : head.cortex.left_vertices;
  const Index count = left ? head.cortex.left_vertices : std::ssize(cortex) - first;
  std::set<int> vertices;
  double distance = 0;
  for (size_t index = 0; index < label.vertices.size(); ++index) {
    const int vertex = label.vertices[index];
    if (vertex >= count && head.is_template) continue;  // fsaverage's first vertices are the template's
    if (vertex >= count)
      throw InputError(file, "has vertex {}, but that hemisphere of {} has {}", vertex, head.subject, count);
    if (vertices.insert(first + vertex).second && !label.positions[index].isZero())
      distance += (label.positions[index] - cortex[first + vertex]).norm();
  }
  if (const auto found = static_cast<double>(vertices.size()); distance > farthest_mean * found)
    throw InputError(file, "lies a mean {:.0f} mm from its vertices on {}, so it is another subject's",
                     distance / found / millimetre, head.subject);
  return {vertices.begin(), vertices.end()};
}

std::vector<int> vertices_in_volume(const Head& head, const Path& file) {
  if (!head.is_template && !head.placement.to_scanner)
    throw InputError(file, "cannot be laid over {}, whose scanner space is unknown without its T1",
                     head.subject);
  Volume mask = read_volume(file);
  for (float& value : mask.values) value = value >= 0.5F ? 1 : 0;
  const Eigen::Affine3d to_voxels =
      mask.to_world.inverse() *
      (head.is_template ? Eigen::Affine3d::Identity() : head.placement.to_scanner->affine);
  std::vector<int> vertices;
  for (int vertex = 0; const Point& position : head.cortex.mesh.vertices) {
    if (mask.interpolate(to_voxels * position) >= 0.5F) vertices.push_back(vertex);
    ++vertex;
  }
  return vertices;
}

}  // namespace

std::vector<int> vertices_in_mask(const Head& head, const Path& file) {
  std::vector<int> vertices = lower_case(file.extension().string()) == ".label"
                                  ? vertices_in_label(head, file)
                                  : vertices_in_volume(head, file);
  if (std::ranges::all_of(vertices,
                          [&](int vertex) { return head.atlas.vertex_region[vertex] == no_region; }))
    throw InputError(file, "marks no part of the cortex of {}; check its space", head.subject);
  return vertices;
}

std::vector<int> regions_covered(const Head& head, const std::vector<int>& vertices) {
  const std::vector<double> areas = vertex_areas(head.cortex.mesh);
  std::vector<double> shares(head.atlas.names.size());
  for (const int vertex : vertices)
    if (const int region = head.atlas.vertex_region[vertex]; region != no_region && areas[vertex] > 0)
      shares[region] += areas[vertex] / head.regions.area[region];
  const double enough = std::min(0.5, std::ranges::max(shares));
  std::vector<int> regions;
  for (int region = 0; region < std::ssize(shares); ++region)
    if (shares[region] >= enough) regions.push_back(region);
  return regions;
}

}  // namespace candle
