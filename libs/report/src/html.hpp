#pragma once

#include <string>
#include <string_view>

namespace candle {

/// Text that a browser shows as it is, in an element or in a quoted attribute.
std::string escaped(std::string_view text);

std::string base64(std::string_view bytes);
std::string png_address(std::string_view png);

}  // namespace candle
