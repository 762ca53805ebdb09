#pragma once

#include "plan.hpp"

namespace candle {

/// The frequencies that the selection names. Without any, that of the mains if they hum in `rows` and would
/// leak through the band's upper edge. A line within the band may be the signal, so it only gets a note.
std::vector<double> choose_notches(const Recording& recording, const Plan& plan, const Selection& selection,
                                   const std::vector<int>& rows, Names& notes);

}  // namespace candle
