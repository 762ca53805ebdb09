#pragma once

#include "candle/core/error.hpp"
#include "candle/geometry/atlas.hpp"

namespace candle {

/// A .surf.gii, gzipped or not, in millimetres.
Mesh read_gifti_surface(const Path& file);

/// The first array of a .func.gii or .shape.gii: one value a vertex.
std::vector<double> read_gifti_values(const Path& file);

/// A .label.gii. Every entry of its label table becomes a region, in the table's order.
Atlas read_gifti_labels(const Path& file);

}  // namespace candle
