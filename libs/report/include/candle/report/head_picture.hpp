#pragma once

#include "candle/geometry/volume.hpp"
#include "candle/head/shells.hpp"
#include "candle/report/image.hpp"

namespace candle {

/// A picture to check a head model by: slices of the T1 (black if it is null) with the outlines of the shells
/// and the cortex, and the scalp from four sides with the sensors. Everything is in the surface frame.
Image draw_head_check(const Shells& shells, const Mesh& cortex, const Volume* t1, const Points& electrodes,
                      const Names& electrode_names, const Points& meg_coils);

}  // namespace candle
