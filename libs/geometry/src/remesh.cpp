#include "candle/geometry/remesh.hpp"

#include <algorithm>
#include <set>

#include "candle/geometry/icosphere.hpp"
#include "candle/geometry/surface_search.hpp"

namespace candle {
namespace {

Point mean_of(const Points& points, const std::vector<int>& chosen) {
  Point sum = Point::Zero();
  for (const int index : chosen) sum += points[index];
  return sum / static_cast<double>(chosen.size());
}

std::set<int> folded_vertices(const Mesh& mesh) {
  constexpr double least_cosine = 0.2;  // between a triangle's normal and that of one of its corners
  const Points normals = vertex_normals(mesh);
  std::set<int> folded;
  for (const Triangle& triangle : mesh.triangles) {
    const Point normal = mesh.vector_area(triangle).normalized();
    if (std::ranges::any_of(triangle, [&](int corner) { return normals[corner].dot(normal) < least_cosine; }))
      folded.insert(triangle.begin(), triangle.end());
  }
  return folded;
}

}  // namespace

std::optional<Mesh> remeshed(const Mesh& mesh, int subdivisions) {
  const Eigen::AlignedBox3d box = bounding_box(mesh.vertices);
  const SurfaceSearch search(mesh);
  Mesh result = icosphere(subdivisions);
  for (Point& vertex : result.vertices) {
    const Point direction = vertex.cwiseProduct(box.sizes()).normalized();
    const auto distance = search.first_hit(box.center(), direction);
    if (!distance) return std::nullopt;
    vertex = box.center() + *distance * direction;
  }
  return result;
}

void smooth(Mesh& mesh, int rounds) {
  const Neighbours neighbours = vertex_neighbours(mesh);
  for (int pass = 0; pass < 2 * rounds; ++pass) {
    const double step = pass % 2 == 0 ? 0.5 : -0.53;
    const Points before = mesh.vertices;
    for (size_t vertex = 0; vertex < before.size(); ++vertex)
      mesh.vertices[vertex] += step * (mean_of(before, neighbours[vertex]) - before[vertex]);
  }
}

bool smooth_folds(Mesh& mesh) {
  constexpr int most_rounds = 200;
  constexpr int rounds_per_ring = 10;
  std::set<int> folded = folded_vertices(mesh);
  if (folded.empty()) return true;
  const Neighbours neighbours = vertex_neighbours(mesh);
  for (int round = 0; round < most_rounds && !folded.empty(); ++round) {
    // A fold that stays is held by the vertices around it, so ever more of them give way too.
    for (int ring = 0; ring < round / rounds_per_ring; ++ring)
      for (const int vertex : std::set(folded))
        folded.insert(neighbours[vertex].begin(), neighbours[vertex].end());
    for (const int vertex : folded)
      mesh.vertices[vertex] = (mesh.vertices[vertex] + mean_of(mesh.vertices, neighbours[vertex])) / 2;
    folded = folded_vertices(mesh);
  }
  return folded.empty();
}

}  // namespace candle
