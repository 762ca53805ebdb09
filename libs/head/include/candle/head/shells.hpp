#pragma once

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// The boundaries of brain, skull and scalp: closed, wound outward and nested.
struct Shells {
  Mesh scalp;
  Mesh outer_skull;
  Mesh inner_skull;
};

/// S/m
struct Conductivity {
  static constexpr double lowest = 1e-4;
  static constexpr double highest = 10;

  double brain = 0.3;
  double skull = 0.006;
  double scalp = 0.3;
};

inline constexpr int default_subdivisions = 4;
inline constexpr double thinnest_layer = 1.5 * millimetre;
inline constexpr double largest_repair = 10 * millimetre;

/// A closed, outward-wound mesh of about the size of an icosphere of `subdivisions`, without folds. A mesh
/// with a hole is an InputError that names `source` and the place.
Mesh prepare_shell(Mesh mesh, int subdivisions, const Path& source, Names& notes);

/// Moves vertices until skull and scalp are each `thinnest_layer` thick, and says in `notes` what moved.
/// Shells that cross by more than `largest_repair` are an InputError.
void separate_shells(Shells& shells, const Path& source, Names& notes);

}  // namespace candle
