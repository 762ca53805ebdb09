#pragma once

#include "candle/cluster/world.hpp"
#include "candle/core/config.hpp"

namespace candle {

/// Runs each experiment that the `eval` settings give data for, writes the scores, tables and report into
/// `out`, and prints the main tables. Every rank must call it. Returns how many samples could not be read.
/// Results of other settings in `out` are an InputError, unless `overwrite` is set.
int evaluate(const World& world, const Config& config, const Path& out, bool overwrite = false);

/// Writes `out`/inputs.h5 instead: what the methods would be given, for another tool to work on.
int export_inputs(const World& world, const Config& config, const Path& out, bool overwrite = false);

}  // namespace candle
