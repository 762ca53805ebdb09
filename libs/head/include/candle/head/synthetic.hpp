#pragma once

#include "candle/core/config.hpp"
#include "candle/core/random.hpp"
#include "candle/head/sensors.hpp"

namespace candle {

/// How far synthetic heads stray from the real one that they are made from: the `heads.variation` settings.
struct HeadVariation {
  explicit HeadVariation(const Config& config);

  double size;               ///< standard deviation of the scale along each axis
  double warp;               ///< m, RMS of the smooth displacement along each axis
  Range skull_thickness;     ///< factor
  Range skull_conductivity;  ///< factor
  double cap_turn;           ///< rad, standard deviation about each axis
  double electrode_shift;    ///< m, standard deviation along each axis
};

/// Deforms a subject and its cap into a synthetic one. A helmet keeps its shape.
void deform(Subject& subject, Sensors& sensors, const HeadVariation& variation, Random& random);

/// Turns the cap and the helmet, shifts each electrode, and puts it back on the scalp.
Sensors misplaced(Sensors sensors, const Mesh& scalp, const HeadVariation& variation, Random& random);

Conductivity with_other_skull(Conductivity conductivity, const HeadVariation& variation, Random& random);

}  // namespace candle
