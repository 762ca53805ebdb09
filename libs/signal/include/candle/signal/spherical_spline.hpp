#pragma once

#include "candle/core/matrix.hpp"
#include "candle/geometry/frames.hpp"

namespace candle {

/// The matrix [to, from] that interpolates scalp potentials by spherical splines of order 4 (Perrin et al.
/// 1989). Both sets of electrodes are directions from the centre of the head.
Matrix spherical_spline(const Points& from, const Points& to);

}  // namespace candle
