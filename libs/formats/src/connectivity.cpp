#include "candle/formats/connectivity.hpp"

#include "candle/core/text.hpp"
#include "candle/formats/numeric_table.hpp"
#include "zip_member.hpp"

namespace candle {
namespace {

bool is_zip(const Path& file) { return lower_case(file.extension().string()) == ".zip"; }

/// `member` is what to read of a zip.
Matrix read_square_matrix(const Path& file, const char* member) {
  Matrix matrix = is_zip(file) ? parse_numeric_table(read_zip_member(file, member), file / member)
                               : read_numeric_table(file);
  if (matrix.rows() != matrix.cols())
    throw InputError(file, "has {} rows of {} values, but must be square", matrix.rows(), matrix.cols());
  if (!matrix.allFinite()) throw InputError(file, "holds values that are not finite");
  return matrix;
}

}  // namespace

Matrix read_connectivity(const Path& file) { return read_square_matrix(file, "weights.txt"); }

std::optional<Matrix> read_tract_lengths(const Path& file) {
  if (!is_zip(file)) return std::nullopt;
  return read_square_matrix(file, "tract_lengths.txt");
}

}  // namespace candle
