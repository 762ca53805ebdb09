#pragma once

#include <span>

#include "candle/head/dipoles.hpp"
#include "tiled_shells.hpp"

namespace candle {

/// [sources, points]: the sum over a source's dipoles of q . (r - r0) / |r - r0|^3 at each column r of
/// `points`, which is [3, a multiple of `tile_size`].
Matrix dipole_potentials(std::span<const Source> sources, const Matrix& points);

}  // namespace candle
