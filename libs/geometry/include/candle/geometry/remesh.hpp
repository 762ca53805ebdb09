#pragma once

#include <optional>

#include "candle/geometry/mesh.hpp"

namespace candle {

/// An icosphere, stretched like a closed mesh, whose vertices are cast onto it from its middle. Nothing if
/// the mesh does not enclose its middle.
std::optional<Mesh> remeshed(const Mesh& mesh, int subdivisions);

/// Taubin's smoothing, which takes out roughness without shrinking the mesh.
void smooth(Mesh& mesh, int rounds);

/// Relaxes the vertices of triangles that are creased or turned over, as a watershed leaves them at the base
/// of the skull. Returns false if some stay so.
bool smooth_folds(Mesh& mesh);

}  // namespace candle
