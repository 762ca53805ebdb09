#pragma once

#include "candle/core/error.hpp"

namespace candle {

/// Writes the template as a FreeSurfer subject, with the built-in atlas. `fsaverage5` holds nilearn's cortex,
/// and `fsaverage` MNE-Python's scalp and inner skull.
void write_template_head(const Path& fsaverage5, const Path& fsaverage, const Path& folder);

}  // namespace candle
