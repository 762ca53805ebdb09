#pragma once

#include <vector>

#include "candle/head/head.hpp"

namespace candle {

/// The cortex's vertices, ascending, that a mask marks: a FreeSurfer .label of the subject, or a NIfTI or MGZ
/// volume in its scanner space (MNI space for the template). Throws an InputError if there are none.
std::vector<int> vertices_in_mask(const Head& head, const Path& file);

/// The regions, ascending, of whose area `vertices` are at least half; failing that, the best covered one.
std::vector<int> regions_covered(const Head& head, const std::vector<int>& vertices);

}  // namespace candle
