#pragma once

#include "candle/head/head.hpp"
#include "common/command_line.hpp"

namespace candle {

/// The options that choose a head. `default_electrodes` says in the help what happens without --electrodes.
void add_head_options(CommandLine& command_line, HeadOptions& options, const std::string& default_electrodes);

/// One of those options that was given; empty if none was.
std::string given_head_option(const CommandLine& command_line);

}  // namespace candle
