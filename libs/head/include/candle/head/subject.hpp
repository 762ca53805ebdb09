#pragma once

#include <optional>
#include <string>

#include "candle/head/shells.hpp"

namespace candle {

/// The white surfaces of both hemispheres as one mesh, left first.
struct Cortex {
  Mesh mesh;
  int left_vertices = 0;
};

/// What is known about where a subject's surface frame lies.
struct Placement {
  std::optional<Transform<frame::Surface, frame::Scanner>> to_scanner;
  std::optional<Transform<frame::Surface, frame::Mni>> to_mni;
};

struct Subject {
  Path folder;
  std::string name;
  bool is_template = false;
  Cortex cortex;
  Shells shells;
  Placement placement;
  Eigen::Affine3d from_template = Eigen::Affine3d::Identity();  ///< lays the template's head over this one
  Names notes;                                                  ///< what was repaired
};

inline constexpr int default_subdivisions = 4;

Path template_folder();

/// Reads, checks and repairs a FreeSurfer subject; the template if `folder` is empty.
Subject load_subject(const Path& folder, int subdivisions = default_subdivisions);

}  // namespace candle
