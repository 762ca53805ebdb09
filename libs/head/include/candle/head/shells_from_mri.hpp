#pragma once

#include "candle/geometry/volume.hpp"
#include "candle/head/shells.hpp"

namespace candle {

/// Finds the three shells in a T1-weighted image, each with the triangles of an icosphere of `subdivisions`.
/// `cortex` is both hemispheres' white, mid or pial surface, and `labels` FreeSurfer's aseg or aparc+aseg, or
/// null; the volumes' `to_world` must lead into the cortex's frame. An image that is blank, skull-stripped or
/// not aligned with the cortex is an InputError that names `source`.
Shells shells_from_mri(const Volume& t1, const Mesh& cortex, const Volume* labels, int subdivisions,
                       const Path& source, Names& notes);

}  // namespace candle
