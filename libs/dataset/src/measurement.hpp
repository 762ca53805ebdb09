#pragma once

#include "candle/dataset/conditions.hpp"
#include "candle/dataset/window.hpp"

namespace candle {

/// Sets `eeg` from the other parts.
void form_eeg(Window& window);

/// Applies the conditions that act on what the sensors see, and on what the laboratory then does to it.
/// Whatever they add to the EEG becomes part of the window's sensor noise.
void measure(Window& window, const DrawnConditions& conditions, Random& random);

}  // namespace candle
