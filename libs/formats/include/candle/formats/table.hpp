#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"

namespace candle {

struct TableRow {
  int line = 0;
  Names fields;
};

/// The rows of a text table. Fields are separated by tabs, semicolons, commas or spaces, and may be quoted,
/// even over several lines; where commas do not separate, they are decimal commas. Blank rows and comments
/// ('#', "//") are dropped.
std::vector<TableRow> parse_table(std::string_view text);
std::vector<TableRow> parse_table(std::string_view text, char separator);

/// A field of a TSV file that a spreadsheet shows as text, whatever it starts with.
std::string spreadsheet_text(std::string_view text);

}  // namespace candle
