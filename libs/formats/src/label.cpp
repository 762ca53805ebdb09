#include "candle/formats/label.hpp"

#include <cmath>

#include "candle/core/files.hpp"
#include "candle/formats/table.hpp"

namespace candle {

Label read_label(const Path& file) {
  constexpr double most_vertices = 1e8;
  const std::vector<TableRow> rows = parse_table(read_text(file));
  const auto count = rows.empty() ? std::nullopt : parse_number(rows[0].fields[0]);
  if (!count || rows[0].fields.size() != 1)
    throw InputError(file, "is not a FreeSurfer label: it must start with a count of vertices");
  if (*count != static_cast<double>(rows.size() - 1))
    throw InputError(file, "promises {} vertices, but lists {}", *count, rows.size() - 1);
  Label label;
  for (const auto& [line, fields] : std::span(rows).subspan(1)) {
    Eigen::Vector4d values = Eigen::Vector4d::Constant(NAN);
    for (Eigen::Index column = 0; column < 4 && column < std::ssize(fields); ++column)
      values[column] = parse_number(fields[column]).value_or(NAN);
    if (values.hasNaN() || values[0] < 0 || values[0] > most_vertices || values[0] != std::floor(values[0]))
      throw InputError(file, "line {} is not a vertex number followed by x, y and z", line);
    label.vertices.push_back(static_cast<int>(values[0]));
    label.positions.emplace_back(millimetre * values.tail<3>());
  }
  return label;
}

}  // namespace candle
