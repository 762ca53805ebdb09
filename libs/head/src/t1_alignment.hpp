#pragma once

#include <optional>

#include "normalised_t1.hpp"

namespace candle {

/// Above this share, a cortex and a T1 are not aligned.
inline constexpr double most_astray = 0.12;

/// The share of the gyri's crowns that lie in something other than brain. They are the first to leave it when
/// the cortex is shifted or turned.
double share_astray(const NormalisedT1& t1, const Mesh& cortex);

/// FreeSurfer's frame has its origin here, in scanner RAS.
Point middle_of(const Volume& t1);

/// What must be added to a cortex on RAS axes to lay it on the T1: nothing if it is in scanner RAS, or the
/// T1's middle if it is in FreeSurfer's frame. Empty if neither fits.
std::optional<Point> shift_to_scanner(Volume t1, const Mesh& cortex);

}  // namespace candle
