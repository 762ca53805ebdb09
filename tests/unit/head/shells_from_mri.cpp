#include "candle/head/shells_from_mri.hpp"

#include <algorithm>

#include "candle/formats/freesurfer.hpp"
#include "candle/formats/gifti.hpp"
#include "candle/formats/volumes.hpp"
#include "candle/geometry/icosphere.hpp"
#include "candle/geometry/surface_search.hpp"
#include "support/real_data.hpp"
#include "support/support.hpp"
#include "voxel_grid.hpp"

namespace candle {
namespace {

std::vector<double> heights_in_mm(const Points& points, const Mesh& surface) {
  const SurfaceSearch search(surface);
  std::vector<double> heights;
  for (const Point& point : points) heights.push_back(search.closest(point).height / millimetre);
  return heights;
}

double mean_distance_in_mm(const Points& points, const Mesh& surface) {
  const std::vector<double> heights = heights_in_mm(points, surface);
  return Eigen::ArrayXd::Map(heights.data(), std::ssize(heights)).abs().mean();
}

/// The mean of both directions, so that neither a bulge nor a missing part can hide.
double distance_in_mm(const Mesh& a, const Mesh& b) {
  return (mean_distance_in_mm(a.vertices, b) + mean_distance_in_mm(b.vertices, a)) / 2;
}

void check_sound(const Shells& shells, const Mesh& cortex, int subdivisions) {
  for (const Mesh* shell : {&shells.inner_skull, &shells.outer_skull, &shells.scalp}) {
    CHECK(shell->triangles == icosphere(subdivisions).triangles);
    CHECK_FALSE(find_corruption(*shell));
  }
  CHECK(std::ranges::max(heights_in_mm(cortex.vertices, shells.inner_skull)) < -1);
  CHECK(std::ranges::max(heights_in_mm(shells.inner_skull.vertices, shells.outer_skull)) < -1);
  CHECK(std::ranges::max(heights_in_mm(shells.outer_skull.vertices, shells.scalp)) < -1);
}

/// A head of concentric spheres.
struct Phantom {
  static constexpr double white = 66;  // radii in mm
  static constexpr double pial = 69;
  static constexpr double inner_skull = 72;
  static constexpr double outer_skull = 80;
  static constexpr double skin = 87;
  static inline const Point centre = Point(4, -12, 20) * millimetre;

  static Mesh sphere(double radius) {
    Mesh mesh = icosphere(4);
    for (Point& vertex : mesh.vertices) vertex = centre + radius * millimetre * vertex;
    return mesh;
  }

  /// Cut off below and behind, where the cerebellum lies.
  static Mesh cortex(double radius = white) {
    Mesh mesh = sphere(radius);
    const Point down_and_back = Point(0, -0.6, -0.8);
    for (Point& vertex : mesh.vertices)
      vertex -= std::max(0.0, (vertex - centre).dot(down_and_back) - 48 * millimetre) * down_and_back;
    return mesh;
  }

  [[nodiscard]] float tissue(const Point& place) const {
    const Point offset = (place - centre) / millimetre;
    const double radius = offset.norm();
    if (radius > last_radius || (defaced && offset.y() > 55 && offset.z() < -50)) return 0;
    if (radius > outer_skull) return radius < skin - 2 ? 1.9F : 0.8F;
    if (radius > inner_skull) return std::abs(radius - 76) < 1.5 ? 0.7F : 0.08F;  // marrow between two tables
    return radius > pial ? 0.2F : radius > white ? 0.65F : 1;
  }

  [[nodiscard]] Volume image() const {
    Volume volume;
    volume.size = (extent / voxel.array()).cast<int>();
    volume.to_world.linear() = millimetre * axes * voxel.asDiagonal();
    volume.to_world.translation() =
        centre - volume.to_world.linear() * (volume.size - 1).cast<double>().matrix() / 2;
    Random random(7, Purpose::test);
    for (int k = 0; k < volume.size[2]; ++k) {
      for (int j = 0; j < volume.size[1]; ++j) {
        for (int i = 0; i < volume.size[0]; ++i) {
          const Point place = volume.to_world * Point(i, j, k);
          const double signal = tissue(place) * std::exp(bias.dot(place - centre));
          const double real = signal + noise * random.normal();
          volume.values.push_back(static_cast<float>(scale * std::hypot(real, noise * random.normal())));
        }
      }
    }
    return volume;
  }

  Point voxel = Point::Constant(1.5);
  Eigen::Array3d extent = Eigen::Array3d::Constant(200);
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();
  Point bias = Point::Zero();  ///< per metre
  double scale = 110;
  double noise = 0.02;
  double last_radius = skin;
  bool defaced = false;
};

Shells shells_of(const Volume& t1, const Mesh& cortex = Phantom::cortex()) {
  Names notes;
  return shells_from_mri(t1, cortex, nullptr, 4, "T1.mgz", notes);
}

bool mentions(const Names& notes, std::string_view words) {
  return std::ranges::any_of(notes, [&](const std::string& note) { return note.contains(words); });
}

}  // namespace

TEST_CASE("the distance transform equals a search of every voxel") {
  const VoxelGrid grid({Point::Zero(), Point(6, 10, 4)}, 1);
  Random random(1, Purpose::test);
  Points chosen;
  Mask mask = Mask::Zero(grid.count());
  for (int i = 0; i < 9; ++i) {
    for (double& coordinate : chosen.emplace_back()) coordinate = static_cast<double>(random.below(5));
    mask[grid.voxel_at(chosen.back())] = true;
  }
  const Field expected = grid.sample([&](const Point& place) {
    return static_cast<float>((as_columns(chosen).colwise() - place).colwise().norm().minCoeff());
  });
  CHECK(relative_error(grid.distance_to(mask).matrix(), expected.matrix()) < 1e-6);
}

TEST_CASE("a phantom's shells are found to within a voxel") {
  Phantom phantom;
  Mesh cortex = Phantom::cortex();
  SUBCASE("as it is") {}
  SUBCASE("in tiny units") { phantom.scale = 1e-4; }
  SUBCASE("under a bias field that doubles across the head") { phantom.bias = Point(2, -2, 3); }
  SUBCASE("with noise of a tenth of white matter") { phantom.noise = 0.1; }
  SUBCASE("defaced") { phantom.defaced = true; }
  SUBCASE("from a pial surface") { cortex = Phantom::cortex(Phantom::pial); }
  SUBCASE("with uneven voxels along mirrored, oblique axes") {
    phantom.voxel = Point(1, 2, 1.5);
    phantom.axes =
        Eigen::AngleAxisd(2, Point(1, 2, 3).normalized()).matrix() * Eigen::Scaling(-1.0, 1.0, 1.0);
  }
  const Shells shells = shells_of(phantom.image(), cortex);
  check_sound(shells, cortex, 4);
  CHECK(distance_in_mm(shells.inner_skull, Phantom::sphere(Phantom::inner_skull)) < 1.5);
  CHECK(distance_in_mm(shells.outer_skull, Phantom::sphere(Phantom::outer_skull)) < 1.5);
  CHECK(distance_in_mm(shells.scalp, Phantom::sphere(Phantom::skin)) < 1.5);
  // Only the image says where the cerebellum ends.
  const Point behind_cerebellum = Phantom::centre + Phantom::inner_skull * millimetre * Point(0, -0.6, -0.8);
  CHECK(mean_distance_in_mm({behind_cerebellum}, shells.inner_skull) < 1.5);
}

TEST_CASE("scalp beyond the field of view is filled in, with a note") {
  Phantom phantom;
  phantom.extent.z() = 150;
  Names notes;
  const Shells shells = shells_from_mri(phantom.image(), Phantom::cortex(), nullptr, 3, "T1.mgz", notes);
  check_sound(shells, Phantom::cortex(), 3);
  CHECK(mean_distance_in_mm({Phantom::centre + Phantom::skin * millimetre * Point::UnitZ()}, shells.scalp) <
        1.5);
  CHECK(mentions(notes, "does not show"));
}

TEST_CASE("a segmentation without a cerebellum is ignored, with a note") {
  const Volume t1 = Phantom().image();
  Volume labels = t1;
  std::ranges::fill(labels.values, 0.0F);
  Names notes;
  const Shells shells = shells_from_mri(t1, Phantom::cortex(), &labels, 4, "T1.mgz", notes);
  CHECK(shells.inner_skull.vertices == shells_of(t1).inner_skull.vertices);
  CHECK(mentions(notes, "Ignored the segmentation"));
}

TEST_CASE("an unusable T1 is refused with its name and the cause") {
  Phantom stripped;
  stripped.last_radius = Phantom::inner_skull;
  CHECK_REFUSED(shells_of(stripped.image()), "T1.mgz: shows no scalp");

  Volume t1 = Phantom().image();
  for (const double shift : {15, 60, 500}) {
    Volume shifted = t1;
    shifted.to_world.pretranslate(shift * millimetre * Point::UnitY());
    CHECK_REFUSED(shells_of(shifted), "T1.mgz: is not aligned");
  }
  CHECK_REFUSED(shells_of(t1, Phantom::sphere(66000)), "mm long");
  std::ranges::fill(t1.values, 0.0F);
  CHECK_REFUSED(shells_of(t1), "T1.mgz: is blank");
}

TEST_CASE("shells from a real T1 lie near the watershed's") {
  const auto subject = real_data("subjects/sample_ecog");
  if (!subject) return;
  const FreeSurferSurface left = read_freesurfer_surface(*subject / "surf/lh.white");
  const Mesh cortex = joined(left.mesh, read_freesurfer_surface(*subject / "surf/rh.white").mesh);
  const auto volume = [&](const char* name) {
    Volume read = read_volume(*subject / "mri" / name);
    read.to_world = left.to_scanner->inverse().affine * read.to_world;
    return read;
  };
  const auto watershed = [&](const char* name) {
    return read_freesurfer_surface(*subject / fmt::format("bem/watershed/sample_ecog_{}_surface", name)).mesh;
  };
  const Volume t1 = volume("T1.mgz");
  const Volume labels = volume("aparc+aseg.mgz");
  for (const bool labelled : {true, false}) {
    Names notes;
    const Shells shells = shells_from_mri(t1, cortex, labelled ? &labels : nullptr, 4, "T1.mgz", notes);
    check_sound(shells, cortex, 4);
    CHECK_FALSE(mentions(notes, "Ignored"));
    const double inner_skull = distance_in_mm(shells.inner_skull, watershed("inner_skull"));
    const double scalp = distance_in_mm(shells.scalp, watershed("outer_skin"));
    MESSAGE(fmt::format("sample_ecog, {} labels: inner skull {:.2f}, outer skull {:.2f}, scalp {:.2f} mm",
                        labelled ? "with" : "without", inner_skull,
                        distance_in_mm(shells.outer_skull, watershed("outer_skull")), scalp));
    CHECK(inner_skull < 2.5);
    CHECK(scalp < 2.5);
  }
}

TEST_CASE("shells from a real T1 of 2 mm lie within two voxels of SPM's") {
  const auto folder = real_data("heads/spm-canonical");
  if (!folder) return;
  const Mesh cortex = read_gifti_surface(*folder / "cortex_20484.surf.gii");
  const Shells shells = shells_of(read_volume(*folder / "single_subj_T1.nii"), cortex);
  check_sound(shells, cortex, 4);
  for (const auto& [name, shell] :
       {std::pair("iskull", &shells.inner_skull), std::pair("oskull", &shells.outer_skull),
        std::pair("scalp", &shells.scalp)}) {
    const double distance =
        distance_in_mm(*shell, read_gifti_surface(*folder / fmt::format("{}_2562.surf.gii", name)));
    MESSAGE(fmt::format("SPM: {} {:.2f} mm", name, distance));
    CHECK(distance < 4);
  }
}

}  // namespace candle
