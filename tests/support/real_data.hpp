#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <optional>

#include "candle/core/error.hpp"

namespace candle {

/// A path among other people's data; nothing, and a message, where they are absent.
inline std::optional<Path> real_data(const Path& relative) {
  const char* chosen = std::getenv("CANDLE_TEST_DATA");
  const Path checkout = Path(__FILE__).parent_path() / "../..";
  Path path = (chosen != nullptr ? Path(chosen) : checkout / "../shared/data") / relative;
  if (std::filesystem::exists(path)) return path;
  MESSAGE("skipped: needs other people's data; set CANDLE_TEST_DATA");
  return std::nullopt;
}

}  // namespace candle
