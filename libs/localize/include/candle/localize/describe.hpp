#pragma once

#include <string>

#include "candle/formats/recordings.hpp"

namespace candle {

/// What a recording holds, as JSON.
std::string describe_recording(const Path& file, const ArrayOptions& array = {});

}  // namespace candle
