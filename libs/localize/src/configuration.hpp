#pragma once

#include "method.hpp"

namespace candle {

/// As YAML: the settings of one result, and a checksum of the sizes and dates of its inputs.
std::string describe_job(const Path& file, const RecordingFile& recording, const LocalizeOptions& options,
                         const Method& method);

}  // namespace candle
