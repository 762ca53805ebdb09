#pragma once

#include "candle/inverse/methods.hpp"

namespace candle {

/// The share of the whitened data's power that a current density, [regions, samples], accounts for.
double explained_share(const WhiteModel& model, const Matrix& data, const Matrix& currents);

/// The same for the minimum-norm estimate, which sLORETA and dSPM only scale, without computing it.
double minimum_norm_share(const WhiteModel& model, const Matrix& data, std::optional<double> lambda2 = {});

}  // namespace candle
