#pragma once

#include "candle/core/large_buffer.hpp"
#include "tiled_shells.hpp"

namespace candle {

/// The transpose of the deflated collocation matrix, square, of side `unknown_offsets(shells).back()`.
LargeBuffer assemble_transposed(const TiledShells& shells);

}  // namespace candle
