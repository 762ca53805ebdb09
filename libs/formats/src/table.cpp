#include "candle/formats/table.hpp"

#include <algorithm>

namespace candle {
namespace {

constexpr char white_space = ' ';

/// The separator that most lines hold; white space if there is none.
char find_separator(const std::vector<std::string_view>& lines) {
  for (const char candidate : {'\t', ';', ','}) {
    const auto separates = [&](std::string_view line) {
      line = trimmed(line);
      // In "Fp1 1,5 2,5 3,5" or "Fp1<tab>1 2 3", spaces part numbers too, so they are the separator.
      const auto holds_two_numbers = [](std::string_view field) {
        const auto parts = words(field);
        return parts.size() > 1 && parse_number(parts[0]) && parse_number(parts[1]);
      };
      return line.contains(candidate) &&
             std::ranges::none_of(split(line, std::string(1, candidate)), holds_two_numbers);
    };
    if (2 * std::ranges::count_if(lines, separates) >
        std::ranges::count_if(lines, [](auto line) { return !trimmed(line).empty(); }))
      return candidate;
  }
  return white_space;
}

/// `quoted` is set if the line ends within quotes.
Names split_fields(std::string_view line, char separator, bool& quoted) {
  Names fields(1);
  quoted = false;
  for (const char letter : line) {
    if (letter == '"' &&
        (quoted || trimmed(fields.back()).empty()))  // within a name, as in P3", it is a letter
      quoted = !quoted;
    else if (!quoted && (letter == separator || (separator == white_space && letter == '\t')))
      fields.emplace_back();
    else
      fields.back() += letter;
  }
  for (auto& field : fields) {
    field = std::string(trimmed(field));
    std::string with_point = field;
    std::ranges::replace(with_point, ',', '.');
    if (with_point != field && parse_number(with_point)) field = with_point;
  }
  if (separator == white_space) std::erase(fields, "");
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

/// A spreadsheet quotes a cell of several lines. Gives the line that closes the cell which `first` leaves
/// open, or `first` itself if that was a stray quote.
int closing_line(const std::vector<std::string_view>& lines, int first, char separator) {
  for (int last = first + 1; last < std::ssize(lines); ++last) {
    const std::string_view line = lines[last];
    size_t quote = line.find('"');
    while (quote != std::string_view::npos && line.substr(quote, 2) == R"("")")
      quote = line.find('"', quote + 2);
    if (quote != std::string_view::npos)
      return quote + 1 == line.size() || line[quote + 1] == separator ? last : first;
  }
  return first;
}

/// Comments are blanked, so that the lines keep their numbers.
std::vector<std::string_view> lines_of(std::string_view text) {
  auto lines = split(text, "\n");
  for (auto& line : lines)
    if ((trimmed(line).starts_with('#') && !trimmed(line).starts_with("#N/A")) ||
        trimmed(line).starts_with("//"))
      line = {};
  return lines;
}

}  // namespace

std::vector<TableRow> parse_table(std::string_view text) {
  constexpr size_t sampled_lines = 50;
  auto lines = lines_of(text);
  lines.resize(std::min(lines.size(), sampled_lines));
  return parse_table(text, find_separator(lines));
}

std::vector<TableRow> parse_table(std::string_view text, char separator) {
  const auto lines = lines_of(text);
  std::vector<TableRow> rows;
  for (int index = 0; index < std::ssize(lines); ++index) {
    const int first = index;
    bool quoted = false;
    std::string line(lines[index]);
    Names fields = split_fields(line, separator, quoted);
    for (int last = 0; quoted && (last = closing_line(lines, index, separator)) > index;) {
      while (index < last) line.append(" ").append(lines[++index]);
      fields = split_fields(line, separator, quoted);
    }
    if (!fields.empty()) rows.push_back({.line = first + 1, .fields = std::move(fields)});
  }
  return rows;
}

std::string spreadsheet_text(std::string_view text) {
  std::string plain(trimmed(without_controls(text)));
  std::ranges::replace(plain, '"', '\'');
  return plain.find_first_of("=+-@") == 0 ? "'" + plain : plain;
}

}  // namespace candle
