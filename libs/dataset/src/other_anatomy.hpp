#pragma once

#include "candle/dataset/window.hpp"

namespace candle {

/// Turns and scales each region's dipole as another cortex's folds would, by mixing in its neighbours' gain.
/// A method that has only the template does not learn of it.
void refold(Window& window, Random& random);

/// Merges the regions into 68 or more. Each merged region does in step what one of its members did.
void coarsen_atlas(Window& window, Random& random);

}  // namespace candle
