#include "candle/head/synthetic.hpp"

#include "candle/geometry/surface_search.hpp"
#include "support/support.hpp"

namespace candle {

TEST_CASE("synthetic heads differ, stay nested and keep their caps on") {
  SubjectOptions options;
  options.subdivisions = 3;
  const Subject original = load_subject(options);
  Names notes;
  const Sensors cap = place_sensors(original, {.electrodes = "biosemi16", .trans = ""}, notes);
  Eigen::ArrayXd lengths(20);
  for (Index head = 0; head < lengths.size(); ++head) {
    Subject subject = original;
    Sensors sensors = cap;
    Random random(1, Purpose::head_shape, {head});
    const HeadVariation variation{Config()};
    deform(subject, sensors, variation, random);
    sensors = misplaced(sensors, subject.shells.scalp, variation, random);
    const Conductivity conductivity = with_other_skull({}, variation, random);
    lengths[head] = bounding_box(subject.shells.inner_skull.vertices).sizes().y();
    CHECK(conductivity.skull >= 0.0042);
    CHECK(conductivity.skull <= 0.02);

    const SurfaceSearch outer(subject.shells.outer_skull);
    const SurfaceSearch scalp(subject.shells.scalp);
    CHECK(std::ranges::all_of(subject.shells.inner_skull.vertices,
                              [&](const Point& point) { return outer.closest(point).height < -millimetre; }));
    CHECK(std::ranges::all_of(
        sensors.positions, [&](const Point& point) { return std::abs(scalp.closest(point).height) < 1e-9; }));
  }
  const double variation = std::sqrt((lengths / lengths.mean() - 1).square().mean());
  CHECK(variation > 0.02);
  CHECK(variation < 0.07);
}

}  // namespace candle
