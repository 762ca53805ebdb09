#pragma once

#include <span>

#include "candle/core/error.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// A checked mesh from rows of three coordinates, each worth `unit` metres, and of three vertex numbers.
template <class Coordinates, class Corners>
Mesh mesh_from_arrays(const Coordinates& coordinates, double unit, const Corners& corners, const Path& file,
                      int first_vertex = 0) {
  Mesh mesh;
  mesh.vertices.reserve(coordinates.size() / 3);
  mesh.triangles.reserve(corners.size() / 3);
  for (size_t i = 0; i + 2 < coordinates.size(); i += 3)
    mesh.vertices.emplace_back(unit * Point(coordinates[i], coordinates[i + 1], coordinates[i + 2]));
  const auto vertex = [&](size_t i) {
    const double number = static_cast<double>(corners[i]) - first_vertex;
    return number >= 0 && number < 1e9 ? static_cast<int>(number) : -1;
  };
  for (size_t i = 0; i + 2 < corners.size(); i += 3)
    mesh.triangles.push_back({vertex(i), vertex(i + 1), vertex(i + 2)});
  if (const auto fault = find_corruption(mesh)) throw InputError(file, "{}", *fault);
  return mesh;
}

}  // namespace candle
