#pragma once

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"

namespace candle {

/// A square matrix of weights [to, from]: weights.txt in a zip of The Virtual Brain, or a text table.
Matrix read_connectivity(const Path& file);

}  // namespace candle
