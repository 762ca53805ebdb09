#pragma once

#include <string>

#include "candle/core/error.hpp"

namespace candle {

/// One file of a zip archive, in whichever of its folders. Refuses one of more than 1 GiB.
std::string read_zip_member(const Path& file, const char* name);

}  // namespace candle
