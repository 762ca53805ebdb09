#pragma once

#include <optional>

#include "candle/formats/electrodes.hpp"
#include "candle/geometry/surface_search.hpp"

namespace candle {

/// Metres per unit of the positions; nothing if they are not of a head's size in m, cm or mm.
std::optional<double> length_unit(const Points& positions);

/// Into head coordinates by the table's fiducials, in its own unit; the identity if it lacks one.
Eigen::Affine3d head_axes(const ElectrodeTable& table);

/// `standard`, unless the table has neither fiducials nor standard names but is one of the numbered caps that
/// we know: then that cap, on this head. Failing that, a table that is `on_head_axes` is laid on the scalp by
/// its directions.
ElectrodeTable landmarks_for(const ElectrodeTable& table, const ElectrodeTable& standard,
                             const SurfaceSearch& scalp, bool on_head_axes, Names& notes);

/// The map that puts a table's positions on the scalp. It starts from the fiducials, or from electrodes that
/// have standard names, and is refined against the scalp. `standard` holds both on this head. Positions
/// measured on this head (`is_own`) keep their shape; others are stretched to fit.
Eigen::Affine3d coregister(const ElectrodeTable& table, const ElectrodeTable& standard,
                           const SurfaceSearch& scalp, bool is_own, const Path& source, Names& notes);

}  // namespace candle
