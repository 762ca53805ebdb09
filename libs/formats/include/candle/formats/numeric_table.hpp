#pragma once

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"

namespace candle {

/// A matrix of finite numbers: NumPy's .npy, the only matrix of a .mat, or a text table with at most one row
/// of titles.
Matrix read_numeric_table(const Path& file);

}  // namespace candle
