#pragma once

#include "candle/core/error.hpp"
#include "candle/geometry/volume.hpp"

namespace candle {

inline constexpr double most_voxels = 1e9;

/// The first volume of a single-file NIfTI-1, gzipped or not. Values that are not finite become 0.
Volume read_nifti(const Path& file);

/// The first frame of FreeSurfer's .mgh or .mgz.
Volume read_mgh(const Path& file);

/// Either, by the file's name.
Volume read_volume(const Path& file);

}  // namespace candle
