#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"

namespace candle {

struct NpyHeader {
  std::string type;  ///< NumPy's code without the byte order, such as "f4"
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<Index> shape;
  Index data_offset = 0;
};

/// From the first bytes of a file.
NpyHeader parse_npy_header(std::string_view bytes, const Path& file);

/// A NumPy array of one or two dimensions, of integers or floats. A vector comes back as one column. `file`
/// names it in errors.
Eigen::MatrixXd parse_npy(std::string_view bytes, const Path& file);

}  // namespace candle
