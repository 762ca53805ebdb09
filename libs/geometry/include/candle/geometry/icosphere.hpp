#pragma once

#include <optional>

#include "candle/geometry/mesh.hpp"

namespace candle {

constexpr int icosphere_vertex_count(int subdivisions) { return 10 * (1 << (2 * subdivisions)) + 2; }

/// The unit sphere as a subdivided icosahedron. Each level's vertices come before the next one's.
Mesh icosphere(int subdivisions);

/// The mesh of which `mesh` is the four-to-one subdivision, if its first vertices form one.
std::optional<Mesh> undo_subdivision(const Mesh& mesh);

}  // namespace candle
