#include "candle/geometry/icosphere.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace candle {
namespace {

Mesh icosahedron() {
  Mesh mesh;
  mesh.vertices.emplace_back(0, 0, 1);
  for (int i = 0; i < 10; ++i) {
    const double angle = i * std::numbers::pi / 5;
    mesh.vertices.push_back(Point(std::cos(angle), std::sin(angle), i % 2 == 0 ? 0.5 : -0.5).normalized());
  }
  mesh.vertices.emplace_back(0, 0, -1);
  const auto belt = [](int i) { return 1 + i % 10; };
  for (int i = 0; i < 10; i += 2) {
    mesh.triangles.push_back({0, belt(i), belt(i + 2)});
    mesh.triangles.push_back({belt(i), belt(i + 1), belt(i + 2)});
    mesh.triangles.push_back({belt(i + 2), belt(i + 1), belt(i + 3)});
    mesh.triangles.push_back({11, belt(i + 3), belt(i + 1)});
  }
  return mesh;
}

Mesh subdivided(const Mesh& coarse) {
  Mesh fine{.vertices = coarse.vertices, .triangles = {}};
  std::map<std::pair<int, int>, int> midpoints;
  const auto midpoint = [&](int a, int b) {
    const auto [entry, is_new] = midpoints.try_emplace(std::minmax(a, b), fine.vertices.size());
    if (is_new) fine.vertices.push_back((coarse.vertices[a] + coarse.vertices[b]).normalized());
    return entry->second;
  };
  for (const auto& [a, b, c] : coarse.triangles) {
    const int ab = midpoint(a, b);
    const int bc = midpoint(b, c);
    const int ca = midpoint(c, a);
    fine.triangles.insert(fine.triangles.end(), {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
  }
  return fine;
}

}  // namespace

Mesh icosphere(int subdivisions) {
  return subdivisions == 0 ? icosahedron() : subdivided(icosphere(subdivisions - 1));
}

std::optional<Mesh> undo_subdivision(const Mesh& mesh) {
  const auto kept = static_cast<int>(mesh.triangles.size() / 8 + 2);  // Euler's formula
  if (mesh.triangles.size() % 8 != 0 || kept > std::ssize(mesh.vertices)) return std::nullopt;

  // A new vertex lies between exactly two old ones, and a triangle of new vertices is the middle of an old
  // one.
  const Neighbours neighbours = vertex_neighbours(mesh);
  const auto old_vertex_beside = [&](int a, int b) {
    for (const int vertex : neighbours[a])
      if (vertex < kept && std::ranges::binary_search(neighbours[b], vertex)) return vertex;
    return -1;
  };
  Mesh coarse{.vertices = {mesh.vertices.begin(), mesh.vertices.begin() + kept}, .triangles = {}};
  for (const auto& [a, b, c] : mesh.triangles)
    if (std::min({a, b, c}) >= kept)
      coarse.triangles.push_back({old_vertex_beside(c, a), old_vertex_beside(a, b), old_vertex_beside(b, c)});
  if (coarse.triangles.size() * 4 != mesh.triangles.size() || find_corruption(coarse) ||
      find_open_edge(coarse))
    return std::nullopt;
  return coarse;
}

}  // namespace candle
