#include "candle/formats/surfaces.hpp"

#include "candle/core/files.hpp"
#include "candle/formats/fif.hpp"
#include "candle/formats/freesurfer.hpp"
#include "candle/formats/gifti.hpp"
#include "candle/formats/matlab.hpp"
#include "candle/geometry/fitting.hpp"
#include "file_names.hpp"
#include "mesh_from_arrays.hpp"

namespace candle {
namespace {

SurfaceFile read_brainstorm(const Path& file) {
  const auto vertices = read_matlab_matrix(file, "Vertices");
  const auto faces = read_matlab_matrix(file, "Faces");
  if (!vertices || !faces || vertices->cols() != 3 || faces->cols() != 3)
    throw InputError(file, "is not a Brainstorm surface with Vertices and Faces");
  const auto flat = [](const DoubleMatrix& matrix) { return std::span(matrix.data(), matrix.size()); };
  SurfaceFile surface{
      .mesh = mesh_from_arrays(flat(*vertices), 1, flat(*faces), file, 1), .sphere = {}, .to_scanner = {}};
  const auto sphere = read_matlab_matrix(file, "Reg.Sphere.Vertices");
  if (sphere && sphere->rows() == vertices->rows() && sphere->cols() == 3 && sphere->allFinite())
    for (const auto& row : sphere->rowwise()) surface.sphere.emplace_back(row.transpose());
  return surface;
}

/// "- N", then N rows of a vertex and perhaps its normal; "- M M M", then M rows of vertex numbers from 0.
Mesh read_openmeeg(const Path& file) {
  const std::string text = read_text(file);
  std::array<std::vector<double>, 2> values;
  std::vector<double> counts;
  for (int number = 1; const auto line : split(text, "\n")) {
    const auto fields = words(line);
    const auto field = [&](size_t index) {
      const auto value = index < fields.size() ? parse_number(fields[index]) : std::nullopt;
      if (!value || counts.size() > 2)
        throw InputError(file, "line {} is not of OpenMEEG's .tri format", number);
      return *value;
    };
    if (!fields.empty() && (fields[0] == "-" || counts.empty()))
      counts.push_back(field(fields[0] == "-" ? 1 : fields.size()));
    else if (!fields.empty())
      for (const double value : {field(0), field(1), field(2)}) values[counts.size() - 1].push_back(value);
    ++number;
  }
  if (counts !=
      std::vector{static_cast<double>(values[0].size()) / 3, static_cast<double>(values[1].size()) / 3})
    throw InputError(file, "is cut short: it does not have as many vertices and triangles as it says");
  return mesh_from_arrays(values[0], 1, values[1], file);
}

SurfaceFile read_in_any_unit(const Path& file) {
  const std::string extension = extension_of(file);
  if (extension == ".mat") return read_brainstorm(file);
  SurfaceFile surface;
  if (extension == ".gii") {
    surface.mesh = read_gifti_surface(file);
  } else if (extension == ".tri") {
    surface.mesh = read_openmeeg(file);
  } else if (extension == ".fif") {
    surface.mesh = read_fif_surfaces(file).front();
  } else {
    auto [mesh, to_scanner] = read_freesurfer_surface(file);
    surface.mesh = std::move(mesh);
    surface.to_scanner = to_scanner;
  }
  return surface;
}

}  // namespace

SurfaceFile read_surface(const Path& file) {
  SurfaceFile surface = read_in_any_unit(file);
  // The readers take their format's usual unit, so the error may be either way.
  const double size = spread(surface.mesh.vertices);
  for (const double factor : {1.0, 1e-3, 1e-2, 10.0, 1e3}) {
    if (!is_head_sized(size * factor)) continue;
    if (factor != 1)
      surface.mesh.vertices =
          transformed(std::move(surface.mesh.vertices), Eigen::Affine3d(Eigen::Scaling(factor)));
    return surface;
  }
  throw InputError(file, "is not of a head's size in metres, centimetres or millimetres");
}

bool has_surface_extension(const Path& file) {
  const std::string extension = extension_of(file);
  return extension == ".gii" || extension == ".mat" || extension == ".tri" || extension == ".surf";
}

}  // namespace candle
