#pragma once

#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/formats/coil_definitions.hpp"
#include "candle/head/dipoles.hpp"
#include "candle/head/shells.hpp"

namespace candle {

/// What each source causes at each coil, then at each electrode: [sensors, sources], per A m.
/// Three-layer linear collocation with an isolated skull; docs/methods.md has the derivation.
Matrix bem_lead_field(const Shells& shells, const Conductivity& conductivity, const std::vector<Coil>& coils,
                      const Points& electrodes, const std::vector<Source>& sources);

}  // namespace candle
