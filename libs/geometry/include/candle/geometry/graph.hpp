#pragma once

#include "candle/geometry/mesh.hpp"

namespace candle {

/// For each node, the number of the connected piece that it is in. Pieces count up with their first nodes.
std::vector<int> connected_pieces(const Neighbours& neighbours);

}  // namespace candle
