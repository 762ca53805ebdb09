#pragma once

#include <string>

#include "candle/head/head.hpp"

namespace candle {

/// What the subject's folder tells of a head, if that folder is still where it was.
struct Anatomy {
  /// For each region: from label/?h.aparc.annot or mri/aparc+aseg.mgz; failing those, `approximate_lobe`,
  /// marked as such, if the regions are small and have MNI coordinates; else empty.
  Names names;
  Path t1;  ///< empty if there is none
};

Anatomy find_anatomy(const Head& head);

/// The lobe of a point of the white surface, from planes in MNI space.
std::string approximate_lobe(const Point& mni);

/// "left" or "right", for each region.
Names region_hemispheres(const Head& head);

/// The regions' values in the voxels within 3 mm of the cortex, on a grid of 2 mm along the axes of the
/// world.
Volume paint_regions(const Head& head, const Vector& values, const Eigen::Affine3d& surface_to_world);

}  // namespace candle
