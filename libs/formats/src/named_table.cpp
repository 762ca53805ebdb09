#include "candle/formats/named_table.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "header_text.hpp"

namespace candle {

NamedTable::NamedTable(const Path& file, const Names& key_titles)
    : file_(file), rows_(parse_table(as_utf8(read_text(file)))) {
  const auto title_of = [](const std::string& field) {
    std::string title(trimmed(lower_case(field.substr(0, field.find_first_of("([")))));
    std::ranges::replace_if(title, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
    return title;
  };
  const auto header = std::ranges::find_if(rows_, [&](const TableRow& row) {
    return std::ranges::find_first_of(row.fields, key_titles, {}, title_of) != row.fields.end();
  });
  if (header == rows_.end()) throw InputError(file, "has no column with the title '{}'", key_titles.front());
  const Names spelt = header->fields;
  std::ranges::transform(spelt, std::back_inserter(titles_), title_of);
  rows_.erase(rows_.begin(), header + 1);
  std::erase_if(rows_, [&](const TableRow& row) { return row.fields == spelt; });  // tables joined end to end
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

}  // namespace candle
