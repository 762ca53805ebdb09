#pragma once

#include <memory>
#include <optional>
#include <string>

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"
#include "candle/core/text.hpp"

namespace candle {

using DoubleMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A real matrix of a .mat file. `name` may reach into structures, as "Reg.Sphere.Vertices" does. Nothing if
/// the file has no such variable.
std::optional<DoubleMatrix> read_matlab_matrix(const Path& file, const std::string& name);

/// The names of the file's variables that are real matrices of more than one row and column.
Names list_matlab_matrices(const Path& file);

}  // namespace candle
