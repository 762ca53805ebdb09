#pragma once

#include <array>
#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// Unknowns are ordered in tiles: compact patches of one shell that fill a vector register.
inline constexpr Index tile_size = 16;

/// A shell whose vertices are renumbered so that every run of `tile_size` is a tile.
struct TiledShell {
  TiledShell(const Mesh& original, double inside_conductivity, double outside_conductivity);

  /// The last tile is filled up with unknowns that are coupled to nothing.
  [[nodiscard]] Index padded_size() const { return coordinates.cols(); }

  Mesh mesh;
  Matrix coordinates;  ///< [3, padded size]; the padding repeats the last vertex
  double jump;         ///< the conductivity inside less that outside
  double sum;          ///< the two added
};

using TiledShells = std::vector<TiledShell>;

/// Where each shell's unknowns start, then their total.
std::vector<Index> unknown_offsets(const TiledShells& shells);

}  // namespace candle
