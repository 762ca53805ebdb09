#pragma once

#include <optional>

#include "candle/core/error.hpp"
#include "candle/geometry/atlas.hpp"

namespace candle {

struct FreeSurferSurface {
  Mesh mesh;  ///< in surface RAS, even if the file was in scanner RAS
  std::optional<Transform<frame::Surface, frame::Scanner>> to_scanner;
};

FreeSurferSurface read_freesurfer_surface(const Path& file);
void write_freesurfer_surface(const Path& file, const Mesh& mesh);

/// Every entry of the colour table becomes a region, in the table's order.
Atlas read_annotation(const Path& file);
void write_annotation(const Path& file, const Atlas& atlas);

/// mri/transforms/talairach.xfm
Transform<frame::Scanner, frame::Mni> read_talairach(const Path& file);

}  // namespace candle
