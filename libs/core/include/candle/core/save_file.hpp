#pragma once

#include "candle/core/files.hpp"

namespace candle {

/// Makes `file` hold `bytes` or, if anything fails, leaves it as it was.
inline void save_file(const Path& file, std::string_view bytes) {
  write_atomically(file, [&](const Path& temporary) { write_bytes(temporary, bytes); });
}

}  // namespace candle
