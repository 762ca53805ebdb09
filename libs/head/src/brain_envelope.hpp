#pragma once

#include "candle/core/text.hpp"
#include "normalised_t1.hpp"

namespace candle {

/// The height, in metres, above a smooth wrapping of cerebrum, cerebellum and brainstem; negative inside. It
/// is exact to two centimetres outside. The last two come from `labels` if those have them, else from the
/// image.
Volume brain_envelope(const NormalisedT1& t1, const Mesh& cortex, const Volume* labels, Names& notes);

}  // namespace candle
