#include "html.hpp"

#include <yaml-cpp/binary.h>

namespace candle {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (!std::string_view("&<>\"'").contains(letter))
      safe += letter;
    else
      safe += "&#" + std::to_string(static_cast<int>(letter)) + ";";
  }
  return safe;
}

std::string base64(std::string_view bytes) {
  return YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string png_address(std::string_view png) { return "data:image/png;base64," + base64(png); }

}  // namespace candle
