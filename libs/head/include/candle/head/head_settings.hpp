#pragma once

#include "candle/core/config.hpp"
#include "candle/head/head.hpp"

namespace candle {

/// From the `heads` settings, with no subject.
HeadOptions read_head_options(const Config& config);

/// A bare word is the name of an atlas or a cap, and stays as it is. Anything else is a file under `data`.
std::string name_or_file(const Config& config, const std::string& value);

}  // namespace candle
