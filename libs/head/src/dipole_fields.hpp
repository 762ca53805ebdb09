#pragma once

#include <span>

#include "candle/formats/coil_definitions.hpp"
#include "candle/head/dipoles.hpp"
#include "tiled_shells.hpp"

// What dipoles cause in an unbounded medium.

namespace candle {

/// [sources, points]: the sum over a source's dipoles of q . (r - r0) / |r - r0|^3 at each column r of
/// `points`, which is [3, a multiple of `tile_size`].
Matrix dipole_potentials(std::span<const Source> sources, const Matrix& points);

/// MEG coils laid out for vector loads: point k of every coil, then point k + 1.
class CoilArray {
 public:
  explicit CoilArray(const std::vector<Coil>& coils);

  /// [sources, coils], in T or T/m: Biot and Savart's law, integrated over each coil.
  [[nodiscard]] Matrix outputs(std::span<const Source> sources) const;

 private:
  Index count_;
  Index padded_count_;
  Matrix positions_;  ///< [3, points a coil x padded count]
  Matrix weights_;    ///< zero where a coil has fewer points than another
};

}  // namespace candle
