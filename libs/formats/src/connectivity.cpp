#include "candle/formats/connectivity.hpp"

#include "candle/core/files.hpp"
#include "candle/formats/table.hpp"
#include "zip_member.hpp"

namespace candle {
namespace {

bool is_zip(const Path& file) { return lower_case(file.extension().string()) == ".zip"; }

Matrix parse_square_matrix(const std::string& text, const Path& file) {
  const auto rows = parse_table(text);
  const Index size = std::ssize(rows);
  if (size == 0) throw InputError(file, "is empty");
  for (const auto& [line, fields] : rows)
    if (std::ssize(fields) != size)
      throw InputError(
          file, "line {} has {} values, but there are {} rows; the matrix must be square, with no header",
          line, fields.size(), size);
  Matrix matrix(size, size);
  for (Index row = 0; row < size; ++row) {
    for (Index column = 0; column < size; ++column) {
      const auto value = parse_number(rows[row].fields[column]);
      if (!value)
        throw InputError(file, "line {}: '{}' is not a number", rows[row].line, rows[row].fields[column]);
      matrix(row, column) = static_cast<float>(*value);
    }
  }
  return matrix;
}

}  // namespace

Matrix read_connectivity(const Path& file) {
  return parse_square_matrix(is_zip(file) ? read_zip_member(file, "weights.txt") : read_text(file), file);
}

std::optional<Matrix> read_tract_lengths(const Path& file) {
  if (!is_zip(file)) return std::nullopt;
  return parse_square_matrix(read_zip_member(file, "tract_lengths.txt"), file);
}

}  // namespace candle
