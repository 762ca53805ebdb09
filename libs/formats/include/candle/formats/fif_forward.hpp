#pragma once

#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/formats/fif.hpp"

namespace candle {

/// An MNE forward solution, with everything in the MRI's surface frame.
struct FifForward {
  FifSensors sensors;
  Names channels;
  Points dipoles;
  Points normals;
  Matrix gain;  ///< [channels, dipoles] along the normals, or [channels, 3 x dipoles] along x, y and z
  std::vector<Mesh> hemispheres;  ///< the full surfaces, where the sources lie on any; not written
  Transform<frame::Head, frame::Surface> from_head;
};

FifForward read_fif_forward(const Path& file);

/// As a discrete source space with fixed orientations. `channels` must list the coils, then the electrodes.
void write_fif_forward(const Path& file, const FifForward& forward);

}  // namespace candle
