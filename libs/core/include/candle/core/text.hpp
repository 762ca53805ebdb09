#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace candle {

using Names = std::vector<std::string>;

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::string without_controls(std::string_view text);

/// Splits at every one of `separators`, keeping empty fields.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Splits at runs of `separators`.
std::vector<std::string_view> words(std::string_view text, std::string_view separators = " \t\r\n");

/// The finite number that all of `text` spells, white space aside.
std::optional<double> parse_number(std::string_view text);

/// The candidate that the fewest edits turn `word` into.
std::string nearest_word(std::string_view word, const Names& candidates);

/// "a, b, c", or for a long list its start and how many more there are.
std::string list_briefly(const Names& names);

}  // namespace candle
