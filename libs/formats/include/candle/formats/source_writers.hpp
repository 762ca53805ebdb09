#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"
#include "candle/geometry/atlas.hpp"
#include "candle/geometry/volume.hpp"

// Results for other programs. Surface files hold one hemisphere each.

namespace candle {

/// MNE's .stc. `vertices` ascend, and each shows its row of `activity`, or zeros for `no_region`. Times are
/// in s.
void write_stc(const Path& file, const std::vector<int>& vertices, std::span<const int> vertex_region,
               const Matrix& activity, double start, double step);

/// FreeSurfer's text .label.
void write_label(const Path& file, const std::vector<int>& vertices, const Points& surface,
                 const std::vector<float>& values);

struct VertexValues {
  std::string name;
  std::vector<float> values;
};

void write_gifti_values(const Path& file, bool is_left, const std::vector<VertexValues>& arrays);

/// Keys count the regions from 1; 0 is no region.
void write_gifti_labels(const Path& file, bool is_left, const Names& names,
                        std::span<const int> vertex_region);

void write_gifti_surface(const Path& file, bool is_left, const Mesh& mesh,
                         const std::optional<Transform<frame::Surface, frame::Scanner>>& to_scanner);

/// A .nii.gz whose axes are those of its world: MNI space if `is_mni`, else the scanner's.
void write_nifti(const Path& file, const Volume& volume, bool is_mni, const std::string& description);

}  // namespace candle
