#include "candle/formats/named_table.hpp"

#include <algorithm>
#include <map>

#include "candle/core/files.hpp"
#include "header_text.hpp"

namespace candle {
namespace {

std::string title_of(const std::string& field) {
  std::string title(trimmed(lower_case(field.substr(0, field.find_first_of("([")))));
  std::ranges::replace_if(title, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return title;
}

}  // namespace

NamedTable::NamedTable(const Path& file, const Names& key_titles) : file_(file) {
  const std::string text = as_utf8(read_text(file));
  const auto is_key = [&](const std::string& field) {
    return std::ranges::contains(key_titles, title_of(field));
  };
  const auto find_header = [&] {
    const auto found = std::ranges::find_if(
        rows_, [&](const TableRow& row) { return std::ranges::any_of(row.fields, is_key); });
    if (found == rows_.end()) throw InputError(file, "has no column with the title '{}'", key_titles.front());
    return found;
  };
  rows_ = parse_table(text);
  // Under a single title, commas and spaces belong to the values.
  if (const std::string line(split(text, "\n")[find_header()->line - 1]);
      line.find_first_of("\t;,") == std::string::npos && is_key(line) &&
      std::ranges::count_if(find_header()->fields,
                            [](const auto& field) { return !title_of(field).empty(); }) == 1)
    rows_ = parse_table(text, '\t');
  const auto header = find_header();
  spelt_ = header->fields;
  std::ranges::transform(spelt_, std::back_inserter(titles_), title_of);
  rows_.erase(rows_.begin(), header + 1);
  std::erase_if(rows_,
                [&](const TableRow& row) { return row.fields == spelt_; });  // tables joined end to end
}

std::string NamedTable::text(const TableRow& row, const Names& titles) const {
  for (const auto& title : titles) {
    const size_t column = std::ranges::find(titles_, title) - titles_.begin();
    if (column >= std::min(titles_.size(), row.fields.size())) continue;
    if (const std::string lower = lower_case(row.fields[column]);
        !lower.empty() && lower != "n/a" && lower != "#n/a")
      return row.fields[column];
  }
  return "";
}

std::optional<double> NamedTable::number(const TableRow& row, const Names& titles) const {
  const std::string field = text(row, titles);
  if (field.empty() || lower_case(field) == "nan") return std::nullopt;
  const auto value = parse_number(field);
  if (!value)
    throw InputError(file_, "line {}: the {} '{}' is not a number", row.line, titles.front(), field);
  return value;
}

std::optional<double> NamedTable::seconds(const TableRow& row, const std::string& title) const {
  static const std::map<std::string, double> units = {{"s", 1},
                                                      {"sec", 1},
                                                      {"secs", 1},
                                                      {"seconds", 1},
                                                      {"ms", 1e-3},
                                                      {"msec", 1e-3},
                                                      {"milliseconds", 1e-3},
                                                      {"min", 60},
                                                      {"minutes", 60}};
  const auto value = number(row, {title});
  if (!value) return std::nullopt;
  const std::string& spelt = spelt_[std::ranges::find(titles_, title) - titles_.begin()];
  const auto parts = words(spelt, "()[]");
  const std::string unit = parts.size() > 1 ? lower_case(trimmed(parts[1])) : "s";
  if (!units.contains(unit))
    throw InputError(file_, "has the column '{}', but its unit must be s, ms or min", spelt);
  return *value * units.at(unit);
}

}  // namespace candle
