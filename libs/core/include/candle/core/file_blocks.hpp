#pragma once

#include <functional>
#include <string_view>

#include "candle/core/error.hpp"

namespace candle {

/// Hands `use` all of a file, piece by piece, decompressed if it is gzipped.
void read_blocks(const Path& file, const std::function<void(std::string_view)>& use);

}  // namespace candle
