#include "bem_elements.hpp"

#include <algorithm>

namespace candle {
namespace {

/// In lengths of the triangle's longest edge. docs/methods.md gives the error that this leaves.
constexpr double near_field_reach = 2.5;

NearElement near_element(const Mesh& mesh, const Triangle& triangle) {
  const Point vector_area = mesh.vector_area(triangle);
  const Point normal = vector_area.normalized();
  const double double_area = 2 * vector_area.norm();
  const auto edge = [&](int k) -> Point {
    return mesh.vertices[triangle[(k + 1) % 3]] - mesh.vertices[triangle[k % 3]];
  };
  NearElement element{};
  element.normal = normal.cast<float>();
  element.double_area = static_cast<float>(double_area);
  for (int k = 0; k < 3; ++k) {
    element.corners[k] = mesh.vertices[triangle[k]].cast<float>();
    element.edge_lengths[k] = static_cast<float>(edge(k).norm());
    element.slopes[k] = (edge(k + 1).cross(normal) / double_area).cast<float>();
    for (int m = 0; m < 3; ++m)
      element.edge_weights(k, m) = static_cast<float>(edge(k + 1).dot(edge(m).normalized()) / double_area);
  }
  return element;
}

}  // namespace

Elements::Elements(const Mesh& mesh) : neighbours(vertex_neighbours(mesh)) {
  // An edge is numbered by its place in its lower vertex's list of neighbours.
  std::vector<int> edge_base;
  for (int vertex = 0; vertex < std::ssize(neighbours); ++vertex) {
    const auto higher = std::ranges::upper_bound(neighbours[vertex], vertex);
    edge_base.push_back(static_cast<int>(std::ssize(midpoints) - (higher - neighbours[vertex].begin())));
    for (auto other = higher; other != neighbours[vertex].end(); ++other)
      midpoints.emplace_back(((mesh.vertices[vertex] + mesh.vertices[*other]) / 2).cast<float>());
  }
  const auto edge_number = [&](int a, int b) {
    const auto& list = neighbours[std::min(a, b)];
    return edge_base[std::min(a, b)] +
           static_cast<int>(std::ranges::find(list, std::max(a, b)) - list.begin());
  };

  for (const Triangle& triangle : mesh.triangles) {
    const auto [a, b, c] = triangle;
    near.push_back(near_element(mesh, triangle));
    const Point centre = (mesh.vertices[a] + mesh.vertices[b] + mesh.vertices[c]) / 3;
    const Point scaled_normal = mesh.vector_area(triangle) / 6;
    far.push_back({.corners = triangle,
                   .edges = {edge_number(a, b), edge_number(b, c), edge_number(c, a)},
                   .scaled_normal = scaled_normal.cast<float>(),
                   .offset = static_cast<float>(scaled_normal.dot(centre)),
                   .near_kernel = static_cast<float>(
                       std::pow(near_field_reach * std::ranges::max(near.back().edge_lengths), -3))});
  }
}

}  // namespace candle
