#pragma once

#include <vector>

#include "candle/core/error.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// The surfaces of a -bem.fif or -head.fif, from the outermost inward.
std::vector<Mesh> read_fif_surfaces(const Path& file);

/// A -trans.fif, whichever way round it was saved.
Transform<frame::Head, frame::Surface> read_fif_transform(const Path& file);

}  // namespace candle
