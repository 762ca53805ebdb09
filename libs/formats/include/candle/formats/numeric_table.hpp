#pragma once

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"

namespace candle {

/// A matrix of finite numbers: NumPy's .npy, the only matrix of a .mat, or a text table with at most one row
/// of titles.
Matrix read_numeric_table(const Path& file);

/// Such a text table, which `file` names in errors.
Matrix parse_numeric_table(std::string_view text, const Path& file);

}  // namespace candle
