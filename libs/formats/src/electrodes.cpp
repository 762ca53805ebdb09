#include "candle/formats/electrodes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "bids.hpp"
#include "candle/core/files.hpp"
#include "candle/formats/table.hpp"
#include "electrode_points.hpp"
#include "header_text.hpp"

namespace candle {
namespace {

constexpr size_t most_electrodes = 1024;

bool is_one_of(const std::string& word, const Names& options) {
  return std::ranges::contains(options, lower_case(word));
}

/// Which fields hold the name and the two or three coordinates.
struct Layout {
  size_t name = 0;
  std::vector<size_t> coordinates;
  bool is_flat_map =
      false;            ///< EEGLAB's: degrees clockwise from the nose, and a radius of 0.5 at the equator
  bool is_ced = false;  ///< EEGLAB's too: the nose is along +X, and a channel without a position has blanks
};

std::optional<Layout> layout_from_header(const Names& fields) {
  const auto column = [&](const Names& titles) -> size_t {
    return std::ranges::find_if(fields,
                                [&](const std::string& field) {
                                  const auto parts = words(field, " ([_");
                                  return !parts.empty() && is_one_of(std::string(parts[0]), titles);
                                }) -
           fields.begin();
  };
  const size_t name = column({"name", "label", "labels", "site", "electrode", "channel"});
  for (const Names& axes : {Names{"x", "y", "z"}, Names{"theta", "phi"}}) {
    Layout layout{.name = name < fields.size() ? name : 0, .coordinates = {}};
    for (const auto& axis : axes) layout.coordinates.push_back(column({axis}));
    if (std::ranges::max(layout.coordinates) < fields.size()) return layout;
  }
  return std::nullopt;
}

std::optional<Layout> layout_from_values(const Names& fields) {
  const auto numeric = [&](size_t first) {
    return first + 3 <= fields.size() && parse_number(fields[first]) && parse_number(fields[first + 1]) &&
           parse_number(fields[first + 2]);
  };
  if (fields.size() == 4 && numeric(1)) return Layout{.name = 0, .coordinates = {1, 2, 3}};
  if (fields.size() == 4 && numeric(0)) return Layout{.name = 3, .coordinates = {0, 1, 2}};
  if (fields.size() == 5 && numeric(0) && numeric(1) && !parse_number(fields[4]))
    return Layout{.name = 4, .coordinates = {1, 2, 3}};
  return std::nullopt;
}

std::optional<Point> read_position(const TableRow& row, const Layout& layout, const Path& file) {
  std::vector<double> values;
  for (const size_t column : layout.coordinates) {
    const std::string field = column < row.fields.size() ? row.fields[column] : "";
    if (is_one_of(field, {"n/a", "nan"}) || (layout.is_ced && field.empty())) return std::nullopt;
    const auto value = parse_number(field);
    if (!value) throw InputError(file, "line {}: '{}' is not a coordinate", row.line, field);
    values.push_back(*value);
  }
  if (values.size() == 3)
    return layout.is_ced ? Point(-values[1], values[0], values[2]) : Point(values.data());
  if (layout.is_flat_map) values = {180 * values[1], 90 - values[0]};
  return direction_of(values[0], values[1]);
}

ElectrodeTable read_rows(const std::vector<TableRow>& rows, const Path& file) {
  ElectrodeTable table;
  std::optional<Layout> layout;
  if (lower_case(file.extension().string()).starts_with(".loc"))
    layout = {.name = 3, .coordinates = {1, 2}, .is_flat_map = true};
  for (const TableRow& row : rows) {
    if (const auto header = layout_from_header(row.fields)) {
      layout = header;
      layout->is_ced = lower_case(file.extension().string()) == ".ced";
      continue;
    }
    if (!layout) layout = layout_from_values(row.fields);
    if (!layout) continue;  // a title
    if (layout->name >= row.fields.size() || row.fields[layout->name].empty())
      throw InputError(file, "line {}: the electrode has no name", row.line);
    if (const auto position = read_position(row, *layout, file))
      add_point(table, row.fields[layout->name], *position);
    else
      table.unplaced.push_back(row.fields[layout->name]);
  }
  return table;
}

/// Positions come first, as "x y z" or "name : x y z"; names follow under "Labels".
ElectrodeTable read_asa(const std::string& text, const Path& file) {
  const size_t positions = text.find("\nPositions");
  const size_t labels = text.find("\nLabels", positions);
  if (labels == std::string::npos) throw InputError(file, "lacks a Positions or a Labels section");
  const auto lines = words(std::string_view(text).substr(positions, labels - positions), "\n");
  const auto names = words(std::string_view(text).substr(labels));
  ElectrodeTable table;
  for (size_t index = 1; const auto line : lines) {
    const auto fields = words(line.substr(line.find(':') + 1));
    if (fields.size() < 3) continue;
    if (index == names.size()) throw InputError(file, "has more positions than labels");
    const auto coordinate = [&](size_t axis) {
      const auto value = parse_number(fields[axis]);
      if (!value) throw InputError(file, "'{}' is not a coordinate", fields[axis]);
      return *value;
    };
    add_point(table, std::string(names[index++]), Point(coordinate(0), coordinate(1), coordinate(2)));
  }
  return table;
}

ElectrodeTable parse_by_name(const std::string& text, const Path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".elc") return read_asa(text, file);
  if (extension == ".bvef" || extension == ".bvct") return parse_brain_products_xml(text, file);
  if (extension == ".hpts") return parse_head_points(text, file);
  return read_rows(parse_table(text), file);
}

}  // namespace

void add_point(ElectrodeTable& table, const std::string& name, const Point& position) {
  static const std::array<Names, 3> fiducial_names = {{{"lpa", "fidt9", "left", "lhj", "spmlpa"},
                                                       {"nas", "nasion", "fidnz", "spmnas"},
                                                       {"rpa", "fidt10", "right", "rhj", "spmrpa"}}};
  for (size_t i = 0; i < fiducial_names.size(); ++i) {
    if (!is_one_of(name, fiducial_names[i])) continue;
    table.fiducials[i] = position;
    return;
  }
  if (is_one_of(name, {"headshape", "extra", "ini", "inion"})) {
    table.head_shape.push_back(position);
    return;
  }
  if (position.isZero()) {  // as programs write an electrode that was not digitised
    table.unplaced.push_back(name);
    return;
  }
  table.names.push_back(name);
  table.positions.push_back(position);
}

Point direction_of(double theta, double phi) {
  theta *= std::numbers::pi / 180;
  phi *= std::numbers::pi / 180;
  return {std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
}

ElectrodeTable read_electrodes(const Path& file) {
  ElectrodeTable table = parse_by_name(as_utf8(read_text(file)), file);
  if (table.names.empty())
    throw InputError(file, "has no rows of a name with x, y and z, or with theta and phi");
  if (table.names.size() > most_electrodes)
    throw InputError(file, "has {} electrodes; the limit is {}", table.names.size(), most_electrodes);
  bids::add_fiducials(file, table);
  // Where the ears are marked but the nasion is not, an electrode Nz stands for it.
  const auto nz = std::ranges::find(table.names, "Nz") - table.names.begin();
  if (table.fiducials[0] && !table.fiducials[1] && nz < std::ssize(table.names))
    table.fiducials[1] = table.positions[nz];
  std::set<std::string> seen;
  for (const auto& name : table.names)
    if (!seen.insert(name).second) throw InputError(file, "gives the electrode {} twice", name);
  return table;
}

}  // namespace candle
