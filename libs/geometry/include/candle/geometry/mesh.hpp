#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "candle/geometry/frames.hpp"

namespace candle {

using Triangle = std::array<int, 3>;

/// For each vertex or region, those next to it, in ascending order.
using Neighbours = std::vector<std::vector<int>>;

struct Mesh {
  Points vertices;
  std::vector<Triangle> triangles;

  /// The triangle's normal times its area.
  [[nodiscard]] Point vector_area(const Triangle& triangle) const {
    const Point& first = vertices[triangle[0]];
    return (vertices[triangle[1]] - first).cross(vertices[triangle[2]] - first) / 2;
  }
};

/// What makes a mesh from a file unusable: no triangles, an index out of range, a coordinate that is no
/// number.
std::optional<std::string> find_corruption(const Mesh& mesh);

/// A point on the rim of a hole, or on an edge whose triangles disagree about which side is outside.
std::optional<Point> find_open_edge(const Mesh& mesh);

/// Winds a closed mesh so that its normals point outward.
void orient_outward(Mesh& mesh);

Points vertex_normals(const Mesh& mesh);

/// A third of the area of each vertex's triangles.
std::vector<double> vertex_areas(const Mesh& mesh);

Neighbours vertex_neighbours(const Mesh& mesh);

/// For each vertex, the number of the connected piece that it is in.
std::vector<int> connected_pieces(const Mesh& mesh);

/// The same mesh, whose vertex i is the old vertex `order[i]`.
Mesh reordered(const Mesh& mesh, const std::vector<int>& order);

/// Both meshes in one, the second's vertices after the first's.
Mesh joined(Mesh first, const Mesh& second);

}  // namespace candle
