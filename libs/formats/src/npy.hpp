#pragma once

#include <string_view>

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"

namespace candle {

/// A NumPy array of one or two dimensions, of integers or floats. A vector comes back as one column. `file`
/// names it in errors.
Eigen::MatrixXd parse_npy(std::string_view bytes, const Path& file);

}  // namespace candle
