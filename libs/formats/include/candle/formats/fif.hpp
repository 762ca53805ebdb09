#pragma once

#include <vector>

#include "candle/formats/electrodes.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

bool has_fif_extension(const Path& file);

/// The surfaces of a -bem.fif or -head.fif, from the outermost inward.
std::vector<Mesh> read_fif_surfaces(const Path& file);

/// A -trans.fif, whichever way round it was saved.
Transform<frame::Head, frame::Surface> read_fif_transform(const Path& file);

struct MegChannel {
  std::string name;
  int type = 0;  ///< FIF's number for the coil, with CTF's grade of compensation in the upper 16 bits
  Eigen::Affine3d placement;  ///< from the coil's own axes
};

/// Neuromag's, the only coils that measure T/m.
constexpr bool is_planar_gradiometer(int coil_type) {
  return coil_type == 2 || (coil_type >= 3011 && coil_type <= 3015);
}

struct FifSensors {
  ElectrodeTable electrodes;
  std::vector<MegChannel> coils;
};

/// The sensors of a recording, an average or an -info.fif, in head coordinates; or just the points of a
/// -fiducials.fif.
FifSensors read_fif_sensors(const Path& file);

}  // namespace candle
