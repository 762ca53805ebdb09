#pragma once

#include "candle/core/random.hpp"
#include "candle/head/problem.hpp"

namespace candle {

/// Each is [channels, samples] at the electrodes, at any scale, neither filtered nor referenced.
Matrix blink(const Problem& problem, Index samples, Random& random);
Matrix muscle_burst(const Problem& problem, Index samples, Random& random);

/// Ongoing activity that is in step over centimetres: `fields` [regions, components] times `courses`
/// [components, samples].
struct CorrelatedBackground {
  CorrelatedBackground(const Problem& problem, Index samples, Random& random);

  Matrix fields;
  Matrix courses;  ///< each of unit mean square
};

}  // namespace candle
