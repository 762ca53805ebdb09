#pragma once

#include <optional>

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"

namespace candle {

/// A square matrix of weights [to, from]: weights.txt in a zip of The Virtual Brain, or what
/// `read_numeric_table` reads.
Matrix read_connectivity(const Path& file);

/// In mm, from a zip; a table has none.
std::optional<Matrix> read_tract_lengths(const Path& file);

}  // namespace candle
