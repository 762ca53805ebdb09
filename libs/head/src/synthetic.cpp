#include "candle/head/synthetic.hpp"

#include <algorithm>
#include <numbers>
#include <span>

#include "candle/geometry/fitting.hpp"
#include "candle/geometry/surface_search.hpp"

namespace candle {
namespace {

/// Cut off at 2.5 standard deviations, so that no head in a large cohort is a freak.
Point normal_vector(Random& random) {
  Point vector;
  for (double& value : vector) value = std::clamp(random.normal(), -2.5, 2.5);
  return vector;
}

/// A stretch plus long plane waves. Applied to all of a head at once, it keeps the shells nested.
class Deformation {
 public:
  Deformation(const Mesh& inner_skull, const HeadVariation& variation, Random& random)
      : centre_(centroid(inner_skull.vertices)) {
    const double shared = std::clamp(random.normal(), -2.5, 2.5);  // a long head tends to be a wide one
    scale_ = Point::Ones() +
             variation.size * (normal_vector(random) + Point::Constant(shared)) / std::numbers::sqrt2;
    for (Wave& wave : waves_) {
      wave.frequency = normal_vector(random).normalized() * 2 * std::numbers::pi / random.uniform(0.1, 0.25);
      wave.amplitude = normal_vector(random) * variation.warp * std::sqrt(2.0 / wave_count);
      wave.phase = random.uniform(0, 2 * std::numbers::pi);
    }
  }

  void apply(std::span<Point> points) const {
    for (Point& point : points) {
      const Point offset = point - centre_;
      point = centre_ + scale_.cwiseProduct(offset);
      for (const Wave& wave : waves_)
        point += wave.amplitude * std::sin(static_cast<float>(wave.frequency.dot(offset) + wave.phase));
    }
  }

 private:
  struct Wave {
    Point frequency;
    Point amplitude;
    double phase;
  };
  static constexpr int wave_count = 8;

  Point centre_;
  Point scale_;
  std::array<Wave, wave_count> waves_{};
};

/// Moves the outer skull, and the scalp with it, so that the scalp keeps its thickness.
void scale_skull_thickness(Shells& shells, double factor) {
  const Point centre = centroid(shells.inner_skull.vertices);
  const SurfaceSearch inner(shells.inner_skull);
  const SurfaceSearch outer(shells.outer_skull);
  for (Mesh* shell : {&shells.outer_skull, &shells.scalp}) {
    for (Point& vertex : shell->vertices) {
      const Point direction = (vertex - centre).normalized();
      const double thickness =
          outer.first_hit(centre, direction).value_or(0) - inner.first_hit(centre, direction).value_or(0);
      vertex += (factor - 1) * std::clamp(thickness, 0.0, 10 * millimetre) * direction;
    }
  }
}

}  // namespace

HeadVariation::HeadVariation(const Config& config)
    : size(config.number("heads.variation.size", {.low = 0, .high = 0.1})),
      warp(config.number("heads.variation.warp_mm", {.low = 0, .high = 4}) * millimetre),
      skull_thickness(config.interval("heads.variation.skull_thickness", {.low = 0.5, .high = 2})),
      skull_conductivity(config.interval("heads.variation.skull_conductivity", {.low = 0.1, .high = 10})),
      cap_turn(config.number("heads.variation.cap_turn_degrees", {.low = 0, .high = 10}) * std::numbers::pi /
               180),
      electrode_shift(config.number("heads.variation.electrode_shift_mm", {.low = 0, .high = 10}) *
                      millimetre) {}

void deform(Subject& subject, Sensors& sensors, const HeadVariation& variation, Random& random) {
  Shells& shells = subject.shells;
  scale_skull_thickness(shells,
                        random.uniform(variation.skull_thickness.low, variation.skull_thickness.high));
  const Deformation deformation(shells.inner_skull, variation, random);
  for (Mesh* mesh : {&subject.cortex.mesh, &shells.inner_skull, &shells.outer_skull, &shells.scalp})
    deformation.apply(mesh->vertices);
  deformation.apply(std::span(sensors.positions).subspan(sensors.coils.size()));
  separate_shells(shells, subject.folder, subject.notes);
  subject.is_template = false;
  subject.placement = {};
}

Sensors misplaced(Sensors sensors, const Mesh& scalp, const HeadVariation& variation, Random& random) {
  const Point centre = fit_sphere(scalp.vertices).centre;
  const Point turn = variation.cap_turn * normal_vector(random);
  const Eigen::AngleAxisd rotation(turn.norm(), turn.normalized());
  const SurfaceSearch search(scalp);
  for (Point& electrode : std::span(sensors.positions).subspan(sensors.coils.size()))
    electrode = search
                    .closest(centre + rotation * (electrode - centre) +
                             variation.electrode_shift * normal_vector(random))
                    .position;
  if (sensors.coils.empty()) return sensors;
  const Eigen::Affine3d move =
      Eigen::Translation3d(centre + variation.electrode_shift * normal_vector(random)) * rotation *
      Eigen::Translation3d(-centre);
  for (size_t coil = 0; coil < sensors.coils.size(); ++coil) {
    sensors.coils[coil].placement = move * sensors.coils[coil].placement;
    sensors.positions[coil] = sensors.coils[coil].placement.translation();
  }
  return sensors;
}

Conductivity with_other_skull(Conductivity conductivity, const HeadVariation& variation, Random& random) {
  conductivity.skull *=
      random.log_uniform(variation.skull_conductivity.low, variation.skull_conductivity.high);
  return conductivity;
}

}  // namespace candle
