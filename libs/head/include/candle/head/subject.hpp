#pragma once

#include <optional>
#include <string>
#include <vector>

#include "candle/geometry/volume.hpp"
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
  Points sphere;  ///< the cortex on the registration sphere, if its own file had that
  Shells shells;
  Path t1;
  Placement placement;
  Eigen::Affine3d from_files = Eigen::Affine3d::Identity();  ///< turns the axes of the subject's files to RAS
  Eigen::Affine3d from_template = Eigen::Affine3d::Identity();  ///< lays the template's head over this one
  Names notes;                                                  ///< what was repaired
};

struct SubjectOptions {
  Path folder;               ///< with no `cortex` either, the template
  std::vector<Path> cortex;  ///< each of these replaces what the folder has
  std::vector<Path> shells;  ///< inner skull, outer skull and scalp, or one -bem.fif
  Path mri;
  int subdivisions = default_subdivisions;
};

Path template_folder();
bool is_subject_folder(const Path& folder);

/// Reads, checks and repairs a subject. Shells that it lacks are made from its T1.
Subject load_subject(const SubjectOptions& options);

/// For a lead field computed elsewhere, which needs no shells: it gets the template's, laid over its cortex.
/// `hemispheres`, if not empty, stand in for a subject's files.
Subject load_cortex_only(const SubjectOptions& options, std::vector<Mesh> hemispheres = {});

/// A volume, with `to_world` leading to the subject's surface frame.
Volume read_in_surface_frame(const Subject& subject, const Path& file);

}  // namespace candle
