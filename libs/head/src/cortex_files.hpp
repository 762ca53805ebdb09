#pragma once

#include <vector>

#include "candle/formats/surfaces.hpp"
#include "candle/head/subject.hpp"

namespace candle {

/// Sets the subject's cortex, sphere, axes and `from_template` from two hemispheres, or from one surface of
/// both. Unless the axes are known to be RAS, the turn about z that best fits the template is undone.
void adopt_cortex(Subject& subject, std::vector<SurfaceFile> surfaces, bool axes_are_ras);

}  // namespace candle
