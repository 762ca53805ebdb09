#include "candle/head/subject.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/core/threads.hpp"
#include "candle/formats/freesurfer.hpp"
#include "candle/geometry/fitting.hpp"
#include "candle/geometry/surface_search.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

void read_cortex(Subject& subject) {
  std::array<FreeSurferSurface, 2> halves;
  parallel_for(2, [&](Index side) {
    halves[side] = read_freesurfer_surface(subject.folder / "surf" / (side == 0 ? "lh.white" : "rh.white"));
    orient_outward(halves[side].mesh);
  });
  const auto left_vertices = static_cast<int>(halves[0].mesh.vertices.size());
  subject.cortex = {.mesh = joined(std::move(halves[0].mesh), halves[1].mesh),
                    .left_vertices = left_vertices};
  subject.placement.to_scanner = halves[0].to_scanner;
}

/// bem/NAME.surf, or the file that MNE's watershed step links to it.
Path find_shell(const Path& folder, const std::string& name) {
  Path plain = folder / "bem" / (name + ".surf");
  if (fs::exists(plain)) return plain;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(folder / "bem/watershed", no_folder))
    if (entry.path().string().ends_with("_" + name + "_surface")) return entry.path();
  throw InputError(plain, "is missing; make the shells with 'mne watershed_bem'");
}

/// The share of the cortex that lies outside the inner skull once that is shifted.
double share_outside(const Mesh& cortex, const SurfaceSearch& inner_skull, const Point& shift) {
  constexpr size_t probes = 1000;
  int outside = 0;
  for (size_t i = 0; i < probes; ++i)
    outside +=
        inner_skull.closest(cortex.vertices[i * cortex.vertices.size() / probes] - shift).height > 0 ? 1 : 0;
  return outside / static_cast<double>(probes);
}

/// Shells made outside FreeSurfer are often in scanner RAS, which is c_ras away from the cortex's frame.
void bring_shells_to_cortex(Subject& subject, const Point& c_ras) {
  constexpr double most_outside = 0.05;
  const SurfaceSearch inner_skull(subject.shells.inner_skull);
  double outside = share_outside(subject.cortex.mesh, inner_skull, Point::Zero());
  for (const Point& shift : {Point(-c_ras), c_ras}) {
    if (outside == 0 || share_outside(subject.cortex.mesh, inner_skull, shift) > outside / 4) continue;
    outside = share_outside(subject.cortex.mesh, inner_skull, shift);
    for (Mesh* shell : {&subject.shells.scalp, &subject.shells.outer_skull, &subject.shells.inner_skull})
      shell->vertices = transformed(shell->vertices, Eigen::Affine3d(Eigen::Translation3d(shift)));
    subject.notes.push_back(fmt::format("Shifted the shells by c_ras ({:.1f} mm) into the cortex's frame.",
                                        shift.norm() / millimetre));
    break;
  }
  if (outside > most_outside)
    throw InputError(subject.folder,
                     "{:.0f}% of the cortex lies outside the inner skull; they must share one frame and unit",
                     100 * outside);
}

void read_shells(Subject& subject, int subdivisions) {
  const Names names = {"outer_skin", "outer_skull", "inner_skull"};
  const std::array shells = {&subject.shells.scalp, &subject.shells.outer_skull, &subject.shells.inner_skull};
  std::array<Names, 3> notes;
  auto to_scanner = subject.placement.to_scanner;
  parallel_for(3, [&](Index index) {
    const Path file = find_shell(subject.folder, names[index]);
    FreeSurferSurface surface = read_freesurfer_surface(file);
    *shells[index] = prepare_shell(std::move(surface.mesh), subdivisions, file, notes[index]);
    if (index == 2 && !to_scanner) to_scanner = surface.to_scanner;
  });
  for (const Names& list : notes) subject.notes.insert(subject.notes.end(), list.begin(), list.end());
  bring_shells_to_cortex(subject, to_scanner ? Point(to_scanner->affine.translation()) : Point::Zero());
  separate_shells(subject.shells, subject.folder / "bem", subject.notes);
}

}  // namespace

Path template_folder() { return installed_data() / "fsaverage5"; }

Subject load_subject(const Path& folder, int subdivisions) {
  Subject subject;
  subject.is_template = folder.empty();
  subject.folder = subject.is_template ? template_folder() : folder;
  if (!fs::is_directory(subject.folder)) throw InputError(subject.folder, "is not a folder");
  subject.name = fs::canonical(subject.folder).filename().string();
  read_cortex(subject);
  read_shells(subject, subdivisions);

  Placement& placement = subject.placement;
  if (subject.is_template) {
    placement.to_mni.emplace();
    return subject;
  }
  if (const Path talairach = folder / "mri/transforms/talairach.xfm";
      placement.to_scanner && fs::exists(talairach))
    placement.to_mni = placement.to_scanner->then(read_talairach(talairach));
  Subject standard;
  standard.folder = template_folder();
  read_cortex(standard);
  subject.from_template = align_clouds(standard.cortex.mesh.vertices, subject.cortex.mesh.vertices);
  return subject;
}

}  // namespace candle
