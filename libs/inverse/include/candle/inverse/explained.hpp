#pragma once

#include "candle/inverse/methods.hpp"

namespace candle {

/// The share of the whitened data's power that a current density, [regions, samples], accounts for.
double explained_share(const WhiteModel& model, const Matrix& data, const Matrix& currents);

}  // namespace candle
