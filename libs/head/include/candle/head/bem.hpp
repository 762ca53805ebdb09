#pragma once

#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/head/dipoles.hpp"
#include "candle/head/shells.hpp"

namespace candle {

/// The potential of each source at each electrode, [electrodes, sources], in volts for moments in A m.
/// Three-layer linear collocation with an isolated skull; docs/methods.md has the derivation.
Matrix bem_lead_field(const Shells& shells, const Conductivity& conductivity, const Points& electrodes,
                      const std::vector<Source>& sources);

}  // namespace candle
