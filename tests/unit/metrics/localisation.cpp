#include "candle/metrics/localisation.hpp"

#include "candle/geometry/icosphere.hpp"
#include "candle/metrics/statistics.hpp"
#include "support/support.hpp"

namespace candle {

TEST_CASE("distances and dispersion on a line of regions") {
  const Points line = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {5, 0, 0}};
  const Vector strength{{0, 1, -2, 0}};
  CHECK(centroid_distance({0, 1}, {2, 3}, line) == 3);
  CHECK(peak_distance(strength, line, {{2, 4, 0}, {2, 0, 3}}) == 3);
  CHECK(spatial_dispersion(strength, line, line[0]) == doctest::Approx(std::sqrt(17.0 / 5)));
  CHECK(centroid_distance({}, {1}, line) == 5);
  CHECK(peak_distance(Vector::Zero(4), line, {line[0]}) == 5);
}

TEST_CASE("the waveform error ignores the gain but not the sign") {
  const Matrix truth{{1, 0}};
  CHECK(waveform_error(truth, 1e-20F * truth) == doctest::Approx(0));
  CHECK(waveform_error(truth, Matrix{{3, 4}}) == doctest::Approx(0.8));
  CHECK(waveform_error(truth, -truth) == 1);
}

TEST_CASE("depth in a sphere is measured from its top and sides") {
  const DepthGauge depth(icosphere(3).vertices);
  CHECK(depth({0, 0, 0.7}) == doctest::Approx(0.3).epsilon(0.01));
  CHECK(depth({0.9, 0, 0}) == doctest::Approx(0.1).epsilon(0.01));
  CHECK(depth({0, 0, -1}) > 0.7);
}

TEST_CASE("Holm's correction steps down and never falls") {
  CHECK(holm_corrected({0.25, 0.0625, 0.75, 0.078125}) == std::vector{0.5, 0.25, 0.75, 0.25});
  CHECK(holm_corrected({0.75, 0.625}) == std::vector{1.0, 1.0});
}

}  // namespace candle
