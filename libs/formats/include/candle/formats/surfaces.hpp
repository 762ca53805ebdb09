#pragma once

#include <optional>

#include "candle/core/error.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

struct SurfaceFile {
  Mesh mesh;      ///< in metres, on the file's own axes
  Points sphere;  ///< each vertex on FreeSurfer's registration sphere, if the file says
  std::optional<Transform<frame::Surface, frame::Scanner>> to_scanner;
};

/// A surface of a head or a brain: GIfTI (.gii), Brainstorm (.mat), OpenMEEG (.tri), the first of a .fif, or
/// else FreeSurfer's. Its size tells whether it is in metres, centimetres or millimetres.
SurfaceFile read_surface(const Path& file);

/// Whether a file's name is that of a surface in one of those formats.
bool has_surface_extension(const Path& file);

}  // namespace candle
