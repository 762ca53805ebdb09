#pragma once

#include "candle/formats/electrodes.hpp"
#include "candle/geometry/surface_search.hpp"
#include "candle/head/subject.hpp"

namespace candle {

/// The 10-05 system and the fiducials on a subject's scalp, carried over from the template. Fiducials that
/// have been marked on the subject's MRI, in bem/*-fiducials.fif, replace the estimated ones.
ElectrodeTable standard_positions(const Subject& subject, const SurfaceSearch& scalp);

Names standard_cap_names();

/// One of the installed caps, by name.
ElectrodeTable read_standard_cap(const std::string& name);

}  // namespace candle
