#pragma once

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"

namespace candle {

inline Path without_gz(const Path& file) {
  return file.extension() == ".gz" ? Path(file).replace_extension() : file;
}

/// In lower case, and before any .gz.
inline std::string extension_of(const Path& file) {
  return lower_case(without_gz(file).extension().string());
}

}  // namespace candle
