#include "brain_envelope.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "voxel_grid.hpp"

namespace candle {
namespace {

constexpr double voxel_size = 1.5 * millimetre;
constexpr float rolling_ball = 25 * millimetre;  // bridges sulci and cisterns, as the dura does
constexpr double hindbrain_reach = 0.3;          // from the cortex, in lengths of the cortex

Mask surface_voxels(const VoxelGrid& grid, const Mesh& mesh) {
  Mask mask = Mask::Zero(grid.count());
  for (const auto& [a, b, c] : mesh.triangles) {
    const Point along = mesh.vertices[b] - mesh.vertices[a];
    const Point across = mesh.vertices[c] - mesh.vertices[a];
    const int steps = 1 + static_cast<int>(std::max(along.norm(), across.norm()) / grid.spacing());
    for (int i = 0; i <= steps; ++i)
      for (int j = 0; i + j <= steps; ++j)
        mask[grid.voxel_at(mesh.vertices[a] + (i * along + j * across) / steps)] = true;
  }
  return mask;
}

/// Midway between the mean levels of grey matter and of fluid and bone, which vary with the sequence.
float brain_threshold(const Field& image, const Field& from_cortex) {
  constexpr float brightest_grey = 0.85F;
  const Mask around_cortex = from_cortex < static_cast<float>(6 * millimetre) && image < brightest_grey;
  std::vector<float> near;
  for (Index voxel = 0; voxel < image.size(); ++voxel)
    if (around_cortex[voxel]) near.push_back(image[voxel]);
  const auto levels = Field::Map(near.data(), std::ssize(near));
  const auto mean_of = [&](const Mask& chosen) { return chosen.select(levels, 0).sum() / chosen.count(); };
  float threshold = darkest_brain;
  for (int round = 0; round < 10 && (levels < threshold).any() && (levels >= threshold).any(); ++round)
    threshold = (mean_of(levels < threshold) + mean_of(levels >= threshold)) / 2;
  return threshold;
}

/// Nothing if the labels lack a hindbrain, or put it where the image shows none.
std::optional<Mask> labelled_hindbrain(const VoxelGrid& grid, const Volume& labels, const Mask& tissue) {
  // FreeSurfer's cerebellar white matter and cortex, brainstem and ventral diencephalon.
  constexpr std::array<float, 7> wanted = {7, 8, 46, 47, 16, 28, 60};
  constexpr double least_volume = 20e-6;  // m^3; a newborn's cerebellum
  const Eigen::Affine3d to_voxels = labels.to_world.inverse();
  Mask hindbrain = grid.sample([&](const Point& place) {
    const float label = labels.interpolate((to_voxels * place).array().round());
    return static_cast<float>(std::ranges::count(wanted, label));
  }) > 0;
  const auto voxels = static_cast<double>(hindbrain.count());
  if (voxels * std::pow(grid.spacing(), 3) < least_volume || (hindbrain && tissue).count() < 0.8 * voxels)
    return std::nullopt;
  return hindbrain;
}

/// The hindbrain hangs from the cerebrum by the thick brainstem, and touches the neck only through thin gaps
/// in the bone. So cerebrum and neck each flood the tissue, thickest parts first.
Mask flooded_hindbrain(const VoxelGrid& grid, const Field& image, float threshold, const Field& from_cortex,
                       const Eigen::AlignedBox3d& cortex_box) {
  constexpr float thinnest_link = 3 * millimetre;  // as a radius
  constexpr float clear_of_cerebrum = 8 * millimetre;
  const double length = cortex_box.sizes().maxCoeff();
  const Mask behind_and_below = grid.sample([&](const Point& place) {
    const Point offset = place - cortex_box.center();
    return static_cast<float>(offset.z() < 0 && offset.y() < 0.2 * length);
  }) > 0;
  const Mask cerebrum = from_cortex < static_cast<float>(2 * millimetre);
  const Mask possible = behind_and_below && from_cortex < static_cast<float>(hindbrain_reach * length);
  const Field thickness = grid.distance_to(image < threshold);
  const Mask neck = (!possible || image > brightest_brain) && from_cortex > clear_of_cerebrum;
  const Mask core = grid.flooded(cerebrum, neck, behind_and_below && thickness > thinnest_link, thickness);
  return possible && grid.distance_to(core && !cerebrum) < thinnest_link + static_cast<float>(grid.spacing());
}

}  // namespace

Volume brain_envelope(const NormalisedT1& t1, const Mesh& cortex, const Volume* labels, Names& notes) {
  const Eigen::AlignedBox3d cortex_box = bounding_box(cortex.vertices);
  const Point margin = Point::Constant(rolling_ball + 8 * millimetre);
  const Point below(0, 0, hindbrain_reach * cortex_box.sizes().maxCoeff());
  const VoxelGrid grid({cortex_box.min() - margin - below, cortex_box.max() + margin}, voxel_size);
  const Field image = grid.sample([&](const Point& place) { return t1.at(place); });
  const Mask surface = surface_voxels(grid, cortex);
  const Field from_cortex = grid.distance_to(surface);
  const float threshold = brain_threshold(image, from_cortex);
  const Mask tissue = image >= threshold && image < brightest_brain;

  std::optional<Mask> hindbrain;
  if (labels != nullptr) {
    hindbrain = labelled_hindbrain(grid, *labels, tissue);
    if (!hindbrain)
      notes.emplace_back("Ignored the segmentation, which has no cerebellum where the T1 has one.");
  }
  if (!hindbrain) hindbrain = tissue && flooded_hindbrain(grid, image, threshold, from_cortex, cortex_box);

  constexpr int grey_matter_voxels = 3;
  const Mask brain = *hindbrain || grid.grown(surface, tissue, grey_matter_voxels);
  // Distances run between voxels' centres, but the brain ends half a voxel beyond its last one.
  constexpr float half_voxel = voxel_size / 2;
  return grid.as_volume(rolling_ball - half_voxel - grid.distance_to(grid.distance_to(brain) > rolling_ball));
}

}  // namespace candle
