#pragma once

#include "candle/head/head.hpp"

namespace candle {

/// A head from a lead field that another program computed: a -fwd.fif, or a matrix whose rows are the
/// electrodes of `options.sensors` and whose columns are `dipoles`, the cortex's vertices or the regions,
/// with one column each or three. Each vertex takes the field of the nearest dipole, along its own normal
/// where there are three.
Head import_head(const HeadOptions& options, const Path& lead_field, const Path& dipoles);

/// A -fwd.fif that MNE reads, with one fixed dipole for each region.
void export_forward(const Path& file, const Head& head);

}  // namespace candle
