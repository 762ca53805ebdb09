#include "candle/formats/numeric_table.hpp"

#include <algorithm>
#include <regex>

#include "byte_reader.hpp"
#include "candle/core/files.hpp"
#include "candle/formats/matlab.hpp"
#include "candle/formats/table.hpp"

namespace candle {
namespace {

Matrix read_npy_matrix(const Path& file) {
  const std::string bytes = read_bytes(file);
  ByteReader reader(bytes, file, std::endian::little);
  if (reader.take(6) != "\x93NUMPY") throw InputError(file, "is not a NumPy file");
  const bool short_header = reader.take(2)[0] == 1;
  const std::string header(
      reader.take(short_header ? reader.read<std::uint16_t>() : reader.read<int>()).substr(0, 200));
  std::smatch fields;
  if (!std::regex_search(
          header, fields,
          std::regex(R"('<f([48])', 'fortran_order': (\w+), 'shape': \((\d{1,8}), (\d{1,8})\))")))
    throw InputError(file, "is not a two-dimensional array of floats");
  const Index rows = std::stol(fields[3]);
  const Index columns = std::stol(fields[4]);
  const auto read = [&]<class T>(T) -> Matrix {
    const auto values = reader.read_array<T>(rows * columns);
    if (fields[2] == "True")
      return Eigen::MatrixX<T>::Map(values.data(), rows, columns).template cast<float>();
    return Eigen::MatrixX<T>::Map(values.data(), columns, rows).transpose().template cast<float>();
  };
  return fields[1] == "4" ? read(float()) : read(double());
}

Matrix read_only_matlab_matrix(const Path& file) {
  const Names names = list_matlab_matrices(file);
  if (names.size() != 1)
    throw InputError(file, "must hold one matrix, but holds {} {}", names.size(), list_briefly(names));
  return read_matlab_matrix(file, names[0]).value_or(DoubleMatrix()).cast<float>();
}

Matrix read_text_matrix(const Path& file) {
  auto rows = parse_table(read_text(file));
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

}  // namespace

Matrix read_numeric_table(const Path& file) {
  Matrix matrix = file.extension() == ".npy"   ? read_npy_matrix(file)
                  : file.extension() == ".mat" ? read_only_matlab_matrix(file)
                                               : read_text_matrix(file);
  if (matrix.size() == 0) throw InputError(file, "holds no numbers");
  if (!matrix.allFinite()) throw InputError(file, "holds values that are not finite");
  return matrix;
}

}  // namespace candle
