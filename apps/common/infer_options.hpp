#pragma once

#include "candle/localize/options.hpp"
#include "common/command_line.hpp"

namespace candle {

/// The options that say what to take from a recording, and what to write.
void add_infer_options(CommandLine& command_line, LocalizeOptions& options);

}  // namespace candle
