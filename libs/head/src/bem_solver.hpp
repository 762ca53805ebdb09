#pragma once

#include "tiled_shells.hpp"

namespace candle {

/// Solves M' X = `right` [unknowns, sensors], where M is the collocation matrix of `shells`.
Matrix solve_transposed(const TiledShells& shells, const Matrix& right);

}  // namespace candle
