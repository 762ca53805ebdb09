#include "header_text.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "candle/core/text.hpp"

namespace candle {
namespace {

bool is_utf8(std::string_view bytes) {
  int pending = 0;
  for (const unsigned char byte : bytes) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (pending > 0) || ones > 4) return false;
    pending = ones == 1 ? pending - 1 : std::max(ones - 1, 0);
  }
  return pending == 0;
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
  constexpr std::u16string_view from_0x80 = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  for (const unsigned char byte : bytes) {
    const unsigned code = byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
    if (code >= 0x800) text += static_cast<char>(0xe0 + code / 4096);
    if (code >= 0x80) text += static_cast<char>((code >= 0x800 ? 0x80 : 0xc0) + code / 64 % 64);
    text += static_cast<char>(code >= 0x80 ? 0x80 + code % 64 : code);
  }
  return text;
}

std::optional<double> volts_per_unit(std::string_view unit) {
  // The micro sign, the Greek letter, and the latter in Shift JIS after it has been taken for Windows-1252.
  static const std::map<std::string, double> units = {
      {"v", 1},     {"volt", 1},  {"volts", 1},  {"mv", 1e-3},        {"uv", 1e-6},         {"nv", 1e-9},
      {"µv", 1e-6}, {"μv", 1e-6}, {"ƒÊv", 1e-6}, {"microvolt", 1e-6}, {"microvolts", 1e-6}, {"microv", 1e-6}};
  const auto found = units.find(lower_case(trimmed(unit)));
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

double number_in(std::string_view field, const char* what, const Path& file) {
  std::string text(field);
  std::ranges::replace(text, ',', '.');
  const auto value = parse_number(text);
  if (!value)
    throw InputError(file, "the header's {} is '{}', not a number", what,
                     as_utf8(trimmed(field.substr(0, 40))));
  return *value;
}

Index count_in(std::string_view field, const char* what, Index low, Index high, const Path& file) {
  return checked_count(number_in(field, what, file), what, low, high, file);
}

Index checked_count(double value, const char* what, Index low, Index high, const Path& file) {
  if (value < static_cast<double>(low) || value > static_cast<double>(high) || value != std::floor(value))
    throw InputError(file, "the header's {} is {}; it must be from {} to {}", what, value, low, high);
  return static_cast<Index>(value);
}

}  // namespace candle
