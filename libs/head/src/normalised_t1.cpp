#include "normalised_t1.hpp"

#include "candle/core/quantile.hpp"
#include "voxel_grid.hpp"

namespace candle {
namespace {

/// A weighted mean of `levels` about each voxel. The weights' long tail carries it out to the skin and neck.
Volume smooth_field(const Points& places, const std::vector<float>& levels) {
  constexpr double reach = 25 * millimetre;
  const Eigen::AlignedBox3d box = bounding_box(places);
  const Point margin = Point::Constant(box.sizes().maxCoeff() / 3);
  const VoxelGrid grid({box.min() - margin, box.max() + margin}, box.sizes().maxCoeff() / 12);
  return grid.as_volume(grid.sample([&](const Point& place) {
    double sum = 0;
    double weights = 0;
    for (size_t i = 0; i < places.size(); ++i) {
      const double nearness = 1 / (1 + (places[i] - place).squaredNorm() / (reach * reach));
      const double weight = nearness * nearness * nearness;
      sum += weight * levels[i];
      weights += weight;
    }
    return static_cast<float>(sum / weights);
  }));
}

}  // namespace

NormalisedT1::NormalisedT1(const Volume& t1, const Mesh& cortex, const Path& source)
    : t1_(&t1), to_voxels_(t1.to_world.inverse()) {
  if (t1.values.empty() || std::ranges::min(t1.values) == std::ranges::max(t1.values))
    throw InputError(source, "is blank: all its voxels have one value");
  air_ = quantile(t1.sorted_sample(), 0.1);           // even a tight field of view holds more air than that
  taps_ << 1, 1, -1, -1, 1, -1, 1, -1, 1, -1, -1, 1;  // a tetrahedron
  taps_ = to_voxels_.linear() * taps_ * 0.4 * millimetre;

  // White matter is the brightest thing near the cortex, whichever of its surfaces this is.
  constexpr size_t probes = 3000;
  const Points normals = vertex_normals(cortex);
  Points places;
  std::vector<float> levels;
  for (size_t probe = 0; probe < probes; ++probe) {
    const size_t vertex = probe * normals.size() / probes;
    if (!covers(cortex.vertices[vertex])) continue;
    float brightest = 0;
    for (const double depth : {-4, -2, 0, 2, 4})
      brightest =
          std::max(brightest, above_air(cortex.vertices[vertex] + depth * millimetre * normals[vertex]));
    places.push_back(cortex.vertices[vertex]);
    levels.push_back(brightest);
  }
  if (places.size() < probes * 9 / 10)
    throw InputError(source, "is not aligned with the cortex, {:.0f}% of which lies outside the image",
                     100 - 100.0 * std::ssize(places) / probes);
  const float usual = median(levels);
  if (usual <= 0) throw InputError(source, "is blank where the cortex lies, so the two are not aligned");
  for (float& level : levels) level = std::clamp(level, usual / 2, usual * 2);
  white_level_ = smooth_field(places, levels);
  to_white_level_ = white_level_.to_world.inverse();
}

bool NormalisedT1::covers(const Point& place) const { return t1_->holds(to_voxels_ * place); }

float NormalisedT1::above_air(const Point& place) const {
  const Point voxel = to_voxels_ * place;
  float sum = 0;
  for (const auto& tap : taps_.colwise())
    if (t1_->holds(voxel + tap)) sum += t1_->interpolate(voxel + tap) - air_;
  return sum / 4;
}

float NormalisedT1::at(const Point& place) const {
  const Point last = (white_level_.size - 1).cast<double>();
  return above_air(place) / white_level_.interpolate((to_white_level_ * place).cwiseMax(0).cwiseMin(last));
}

}  // namespace candle
