#include "candle/formats/numeric_table.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/formats/matlab.hpp"
#include "candle/formats/table.hpp"
#include "npy.hpp"

namespace candle {
namespace {

Matrix read_only_matlab_matrix(const Path& file) {
  const Names names = list_matlab_matrices(file);
  if (names.size() != 1)
    throw InputError(file, "must hold one matrix, but holds {} {}", names.size(), list_briefly(names));
  return read_matlab_matrix(file, names[0]).value_or(DoubleMatrix()).cast<float>();
}

}  // namespace

Matrix parse_numeric_table(std::string_view text, const Path& file) {
  auto rows = parse_table(text);
  const auto has_number = [](const TableRow& row) {
    return std::ranges::any_of(row.fields, [](const auto& field) { return parse_number(field).has_value(); });
  };
  rows.erase(rows.begin(), std::ranges::find_if(rows, has_number));
  const Index columns = rows.empty() ? 0 : std::ssize(rows[0].fields);
  std::vector<float> values;
  for (const auto& [line, fields] : rows) {
    if (std::ssize(fields) != columns)
      throw InputError(file, "line {} has {} values, but line {} has {}", line, fields.size(), rows[0].line,
                       columns);
    for (const std::string& field : fields) {
      const auto value = parse_number(field);
      if (!value) throw InputError(file, "line {}: '{}' is not a number", line, field);
      values.push_back(static_cast<float>(*value));
    }
  }
  return Matrix::Map(values.data(), std::ssize(rows), columns);
}

Matrix read_numeric_table(const Path& file) {
  Matrix matrix = file.extension() == ".npy"   ? Matrix(parse_npy(read_bytes(file), file).cast<float>())
                  : file.extension() == ".mat" ? read_only_matlab_matrix(file)
                                               : parse_numeric_table(read_text(file), file);
  if (matrix.size() == 0) throw InputError(file, "holds no numbers");
  if (!matrix.allFinite()) throw InputError(file, "holds values that are not finite");
  return matrix;
}

}  // namespace candle
