#include "candle/geometry/mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "candle/geometry/graph.hpp"

namespace candle {

std::optional<std::string> find_corruption(const Mesh& mesh) {
  if (mesh.triangles.empty()) return "has no triangles";
  for (const Triangle& triangle : mesh.triangles)
    for (const int vertex : triangle)
      if (vertex < 0 || vertex >= std::ssize(mesh.vertices))
        return fmt::format("a triangle uses vertex {}, but there are {}", vertex, mesh.vertices.size());
  if (!as_columns(mesh.vertices).allFinite()) return "a coordinate is not a number";
  return std::nullopt;
}

std::optional<Point> find_open_edge(const Mesh& mesh) {
  std::vector<std::pair<int, int>> edges;
  for (const Triangle& triangle : mesh.triangles)
    for (int corner = 0; corner < 3; ++corner)
      edges.emplace_back(triangle[corner], triangle[(corner + 1) % 3]);
  std::ranges::sort(edges);
  for (const auto& [from, to] : edges)
    if (std::ranges::equal_range(edges, std::pair(to, from)).size() != 1)
      return (mesh.vertices[from] + mesh.vertices[to]) / 2;
  return std::nullopt;
}

void orient_outward(Mesh& mesh) {
  const Point centre = centroid(mesh.vertices);
  double volume = 0;
  for (const Triangle& triangle : mesh.triangles)
    volume += (mesh.vertices[triangle[0]] - centre).dot(mesh.vector_area(triangle)) / 3;
  if (volume < 0)
    for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
}

Points vertex_normals(const Mesh& mesh) {
  Points normals(mesh.vertices.size(), Point::Zero());
  for (const Triangle& triangle : mesh.triangles) {
    const Point normal = mesh.vector_area(triangle).normalized();
    for (const int vertex : triangle) normals[vertex] += normal;
  }
  for (Point& normal : normals) normal.normalize();
  return normals;
}

std::vector<double> vertex_areas(const Mesh& mesh) {
  std::vector<double> areas(mesh.vertices.size());
  for (const Triangle& triangle : mesh.triangles) {
    const double share = mesh.vector_area(triangle).norm() / 3;
    for (const int vertex : triangle) areas[vertex] += share;
  }
  return areas;
}

Neighbours vertex_neighbours(const Mesh& mesh) {
  Neighbours neighbours(mesh.vertices.size());
  for (auto& list : neighbours) list.reserve(12);  // six neighbours, each met in two triangles
  for (const Triangle& triangle : mesh.triangles)
    for (const int from : triangle)
      for (const int to : triangle)
        if (from != to) neighbours[from].push_back(to);
  for (auto& list : neighbours) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  }
  return neighbours;
}

std::vector<int> connected_pieces(const Mesh& mesh) { return connected_pieces(vertex_neighbours(mesh)); }

std::vector<int> connected_pieces(const Neighbours& neighbours) {
  std::vector<int> piece(neighbours.size(), -1);
  for (int start = 0, count = 0; start < std::ssize(piece); ++start) {
    if (piece[start] >= 0) continue;
    piece[start] = count++;
    for (std::vector<int> open = {start}; !open.empty();) {
      const int vertex = open.back();
      open.pop_back();
      for (const int other : neighbours[vertex])
        if (std::exchange(piece[other], piece[start]) < 0) open.push_back(other);
    }
  }
  return piece;
}

Mesh reordered(const Mesh& mesh, const std::vector<int>& order) {
  Mesh result = mesh;
  std::vector<int> new_number(order.size());
  for (int vertex = 0; vertex < std::ssize(order); ++vertex) {
    result.vertices[vertex] = mesh.vertices[order[vertex]];
    new_number[order[vertex]] = vertex;
  }
  for (Triangle& triangle : result.triangles)
    for (int& corner : triangle) corner = new_number[corner];
  return result;
}

Mesh joined(Mesh first, const Mesh& second) {
  const auto offset = static_cast<int>(first.vertices.size());
  first.vertices.insert(first.vertices.end(), second.vertices.begin(), second.vertices.end());
  for (const auto& [a, b, c] : second.triangles)
    first.triangles.push_back({a + offset, b + offset, c + offset});
  return first;
}

}  // namespace candle
