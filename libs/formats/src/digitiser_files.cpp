#include <pugixml.hpp>

#include "candle/formats/table.hpp"
#include "electrode_points.hpp"

namespace candle {

ElectrodeTable parse_brain_products_xml(const std::string& text, const Path& file) {
  pugi::xml_document document;
  if (const auto result = document.load_buffer(text.data(), text.size()); !result)
    throw InputError(file, "is not XML: {}", result.description());
  const pugi::xml_node root = document.document_element();
  const pugi::xml_node measured = root.child("CapTrakElectrodeList");
  ElectrodeTable table;
  for (const auto& node :
       !measured.empty() ? measured.children("CapTrakElectrode") : root.children("Electrode")) {
    const std::string name(trimmed(node.child_value("Name")));
    const auto value = [&](const char* field) {
      const auto number = parse_number(node.child_value(field));
      if (!number) throw InputError(file, "the {} of the electrode {} is not a number", field, name);
      return *number;
    };
    const Point position = !measured.empty()
                               ? Point(value("X"), value("Y"), value("Z"))
                               : Point(value("Radius") * direction_of(value("Theta"), value("Phi")));
    add_point(table, name, position);
  }
  return table;
}

ElectrodeTable parse_head_points(const std::string& text, const Path& file) {
  ElectrodeTable table;
  for (const TableRow& row : parse_table(text)) {
    const std::string category = lower_case(row.fields[0]);
    const bool is_fiducial = category == "cardinal" || category == "fiducial";
    if (!is_fiducial && category != "eeg" && category != "extra") continue;
    Point position;
    for (size_t axis = 0; axis < 3; ++axis) {
      const auto value = axis + 2 < row.fields.size() ? parse_number(row.fields[axis + 2]) : std::nullopt;
      if (!value) throw InputError(file, "line {}: needs a category, a name and three coordinates", row.line);
      position[static_cast<Eigen::Index>(axis)] = *value;
    }
    const std::string& name = row.fields[1];
    if (is_fiducial && name.size() == 1 && name[0] >= '1' && name[0] <= '3')
      table.fiducials[name[0] - '1'] = position;
    else
      add_point(table, category == "extra" ? category : name, position);
  }
  return table;
}

}  // namespace candle
