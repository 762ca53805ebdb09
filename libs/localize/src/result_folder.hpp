#pragma once

#include "candle/localize/options.hpp"
#include "result.hpp"

namespace candle {

/// Whether `out` holds the whole result of this configuration. Throws an InputError if it holds another.
bool is_up_to_date(const Path& out, const std::string& configuration);

/// All of the files or none. Those of an earlier result go, and the user's own stay.
void write_result(const Path& out, const Result& result, const LocalizeOptions& options);

}  // namespace candle
