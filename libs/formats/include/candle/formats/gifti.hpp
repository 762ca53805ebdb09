#pragma once

#include "candle/core/error.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// A .surf.gii, gzipped or not, in millimetres.
Mesh read_gifti_surface(const Path& file);

}  // namespace candle
