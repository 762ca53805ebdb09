#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"

// Fields of recordings' headers.

namespace candle {

/// Text that is not UTF-8 is taken for Windows-1252, which is what most recorders mean.
std::string as_utf8(std::string_view bytes);

/// Nothing unless `unit`, in UTF-8, is a voltage.
std::optional<double> volts_per_unit(std::string_view unit);

/// With a decimal point or comma. `what` names the field in errors.
double number_in(std::string_view field, const char* what, const Path& file);
Index count_in(std::string_view field, const char* what, Index low, Index high, const Path& file);
Index checked_count(double value, const char* what, Index low, Index high, const Path& file);

}  // namespace candle
