#include "candle/head/subject.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/core/threads.hpp"
#include "candle/formats/fif.hpp"
#include "candle/formats/freesurfer.hpp"
#include "candle/formats/volumes.hpp"
#include "candle/geometry/surface_search.hpp"
#include "candle/head/shells_from_mri.hpp"
#include "cortex_files.hpp"
#include "subject_files.hpp"
#include "t1_alignment.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

std::array<Mesh*, 3> outside_in(Shells& shells) {
  return {&shells.scalp, &shells.outer_skull, &shells.inner_skull};
}

bool is_freesurfer_format(const Path& file) {
  return !has_surface_extension(file) || file.extension() == ".surf";
}

/// For a cortex whose files do not say where it lies. Most programs' meshes are in scanner RAS, but those
/// converted from FreeSurfer's may still be in its frame.
void place_on_t1(Subject& subject, const SubjectFiles& files) {
  Volume t1 = read_volume(files.t1);
  std::optional<Point> shift = middle_of(t1);
  if (!is_freesurfer_format(files.cortex[0]) || files.t1.extension() != ".mgz") {
    t1.to_world = subject.from_files * t1.to_world;
    shift = shift_to_scanner(std::move(t1), subject.cortex.mesh);
  }
  if (shift)
    subject.placement.to_scanner = {subject.from_files.inverse() * Eigen::Translation3d(*shift)};
  else
    subject.notes.push_back(
        fmt::format("The cortex does not lie on the brain of {}, so its scanner space is unknown.",
                    files.t1.filename().string()));
}

Subject read_cortex(const SubjectFiles& files) {
  Subject subject;
  subject.folder = files.folder.empty() ? files.cortex[0].parent_path() : files.folder;
  subject.is_template = files.cortex[0] == template_folder() / "surf/lh.white";
  subject.name = fs::canonical(subject.folder / ".").filename().string();
  subject.t1 = files.t1;
  std::vector<SurfaceFile> surfaces(files.cortex.size());
  parallel_for(std::ssize(surfaces), [&](Index side) { surfaces[side] = read_surface(files.cortex[side]); });
  adopt_cortex(subject, std::move(surfaces), is_freesurfer_format(files.cortex[0]));

  Placement& placement = subject.placement;
  if (!placement.to_scanner && !files.t1.empty()) place_on_t1(subject, files);
  if (subject.is_template) placement.to_mni.emplace();
  if (const Path talairach = subject.folder / "mri/transforms/talairach.xfm";
      placement.to_scanner && fs::exists(talairach))
    placement.to_mni = placement.to_scanner->then(read_talairach(talairach));
  return subject;
}

/// The share of the cortex that lies outside the inner skull once that is shifted.
double share_outside(const Mesh& cortex, const SurfaceSearch& inner_skull, const Point& shift) {
  constexpr Index probes = 1000;
  std::vector<int> outside(probes);
  parallel_for(probes, [&](Index i) {
    outside[i] =
        inner_skull.closest(cortex.vertices[i * cortex.vertices.size() / probes] - shift).height > 0 ? 1 : 0;
  });
  return static_cast<double>(std::ranges::count(outside, 1)) / probes;
}

/// Shells made outside FreeSurfer are often in scanner RAS, which is c_ras away from the cortex's frame.
Point shift_to_cortex(Subject& subject, const Point& c_ras) {
  constexpr double most_outside = 0.05;
  const SurfaceSearch inner_skull(subject.shells.inner_skull);
  const double unshifted = share_outside(subject.cortex.mesh, inner_skull, Point::Zero());
  for (const Point& shift : {Point(-c_ras), c_ras}) {
    if (unshifted == 0 ||
        share_outside(subject.cortex.mesh, inner_skull, shift) > std::min(unshifted / 4, most_outside))
      continue;
    subject.notes.push_back(fmt::format("Shifted the shells by c_ras ({:.1f} mm) into the cortex's frame.",
                                        shift.norm() / millimetre));
    return shift;
  }
  if (unshifted > most_outside)
    throw InputError(subject.folder,
                     "{:.0f}% of the cortex lies outside the inner skull; they must share one frame",
                     100 * unshifted);
  return Point::Zero();
}

/// Leaves the shells that have no file empty.
void read_shells(Subject& subject, const SubjectFiles& files, int subdivisions) {
  const std::vector<Mesh> from_bem = files.bem.empty() ? std::vector<Mesh>() : read_fif_surfaces(files.bem);
  if (!files.bem.empty() && from_bem.size() != 3)
    throw InputError(files.bem, "holds {} shells, but three are needed", from_bem.size());
  const auto shells = outside_in(subject.shells);
  std::array<Names, 3> notes;
  auto to_scanner = subject.placement.to_scanner;
  parallel_for(3, [&](Index index) {
    const Path& file = from_bem.empty() ? files.shells[index] : files.bem;
    if (file.empty()) return;
    SurfaceFile surface = from_bem.empty()
                              ? read_surface(file)
                              : SurfaceFile{.mesh = from_bem[index], .sphere = {}, .to_scanner = {}};
    *shells[index] = prepare_shell(std::move(surface.mesh), subdivisions, file, notes[index]);
    shells[index]->vertices = transformed(shells[index]->vertices, subject.from_files);
    if (index == 2 && surface.to_scanner && (!to_scanner || to_scanner->affine.translation().isZero()))
      to_scanner = surface.to_scanner;
  });
  for (const Names& list : notes) subject.notes.insert(subject.notes.end(), list.begin(), list.end());
  if (subject.shells.inner_skull.vertices.empty()) return;
  const Eigen::Translation3d shift(
      shift_to_cortex(subject, to_scanner ? Point(to_scanner->affine.translation()) : Point::Zero()));
  for (Mesh* shell : shells) shell->vertices = transformed(shell->vertices, Eigen::Affine3d(shift));
}

void fill_shells_from_t1(Subject& subject, const SubjectFiles& files, int subdivisions) {
  if (files.t1.empty())
    throw InputError(subject.folder,
                     "has neither bem/inner_skull.surf, outer_skull.surf and outer_skin.surf nor mri/T1.mgz; "
                     "see --shells and --mri");
  const Volume t1 = read_in_surface_frame(subject, files.t1);
  const Volume labels = files.labels.empty() ? Volume() : read_in_surface_frame(subject, files.labels);
  Shells derived = shells_from_mri(t1, subject.cortex.mesh, files.labels.empty() ? nullptr : &labels,
                                   subdivisions, files.t1, subject.notes);
  for (size_t index = 0; Mesh* shell : outside_in(subject.shells)) {
    if (shell->vertices.empty()) *shell = std::move(*outside_in(derived)[index]);
    ++index;
  }
}

}  // namespace

Path template_folder() { return installed_data() / "fsaverage5"; }

Volume read_in_surface_frame(const Subject& subject, const Path& file) {
  Volume volume = read_volume(file);
  if (subject.placement.to_scanner)
    volume.to_world = subject.placement.to_scanner->inverse().affine * volume.to_world;
  return volume;
}

Subject load_subject(const SubjectOptions& options) {
  const SubjectFiles files = find_subject_files(options);
  Subject subject = read_cortex(files);
  read_shells(subject, files, options.subdivisions);
  if (std::ranges::any_of(outside_in(subject.shells),
                          [](const Mesh* shell) { return shell->vertices.empty(); }))
    fill_shells_from_t1(subject, files, options.subdivisions);
  separate_shells(subject.shells, subject.folder, subject.notes);
  return subject;
}

Subject load_cortex_only(const SubjectOptions& options, std::vector<Mesh> hemispheres) {
  Subject subject;
  if (hemispheres.empty()) {
    subject = read_cortex(find_subject_files(options));
  } else {
    std::vector<SurfaceFile> surfaces(hemispheres.size());
    for (size_t side = 0; side < surfaces.size(); ++side) surfaces[side].mesh = std::move(hemispheres[side]);
    adopt_cortex(subject, std::move(surfaces), true);
  }
  subject.shells = load_subject({}).shells;
  for (Mesh* shell : outside_in(subject.shells))
    shell->vertices = transformed(shell->vertices, subject.from_template);
  return subject;
}

}  // namespace candle
