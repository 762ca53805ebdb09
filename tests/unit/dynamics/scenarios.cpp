#include "candle/dynamics/scenarios.hpp"

#include <set>

#include "support/support.hpp"

namespace candle {
namespace {

struct Drawn {
  std::vector<int> sources;
  Matrix activity = Matrix::Zero(100, 500);
};

/// One patch of ten regions, on a chain with 10 mm between regions.
Drawn draw(Scenario scenario, int seed) {
  Config config;
  for (const char* setting :
       {"scenarios.patches=[1, 1]", "scenarios.extent=[0.1, 0.1]", "scenarios.speed=[1, 1]"})
    config.set(setting);
  Drawn drawn;
  Neighbours neighbours(drawn.activity.rows());
  Points positions;
  for (int region = 0; region < std::ssize(neighbours); ++region) {
    positions.emplace_back(region * 10 * millimetre, 0, 0);
    for (const int other : {region - 1, region + 1})
      if (other >= 0 && other < std::ssize(neighbours)) neighbours[region].push_back(other);
  }
  Random random(seed, Purpose::test);
  drawn.sources = Scenarios(config).add_sources(scenario, neighbours, positions, 500, random, drawn.activity);
  return drawn;
}

Index peak_time(const Drawn& drawn, int region) {
  Index time = 0;
  drawn.activity.row(region).cwiseAbs().maxCoeff(&time);
  return time;
}

TEST_CASE("discharges and evoked responses are in step across their patch, and of either polarity") {
  for (const Scenario scenario : {Scenario::discharge, Scenario::evoked}) {
    std::set<bool> polarities;
    for (int seed = 0; seed < 20; ++seed) {
      const Drawn drawn = draw(scenario, seed);
      REQUIRE(drawn.sources.size() == 10);
      const int first = drawn.sources.front();
      CHECK(drawn.activity.middleRows(first, 10) == drawn.activity.row(first).replicate(10, 1));
      CHECK((drawn.activity.rowwise().norm().array() > 0).count() == 10);
      CHECK(drawn.activity.cwiseAbs().maxCoeff() == doctest::Approx(8).epsilon(0.55));
      polarities.insert(drawn.activity(first, peak_time(drawn, first)) > 0);
    }
    CHECK(polarities.size() == 2);
  }
}

TEST_CASE("a propagating discharge travels at its speed") {
  const Drawn drawn = draw(Scenario::propagation, 1);
  for (const int region : std::span(drawn.sources).subspan(1))
    CHECK(std::abs(peak_time(drawn, region) - peak_time(drawn, region - 1)) == 5);  // 10 mm at 1 m/s
}

TEST_CASE("a seizure is a rhythm that lasts the window") {
  for (int seed = 0; seed < 20; ++seed) {
    const Drawn drawn = draw(Scenario::seizure, seed);
    const Eigen::ArrayXf wave = drawn.activity.row(drawn.sources.front());
    const Index rises = (wave.head(499) < 0 && wave.tail(499) >= 0).count();
    CHECK(rises >= 2);
    CHECK(wave.head(250).abs().maxCoeff() > 1);
    CHECK(wave.tail(250).abs().maxCoeff() > 2);
  }
}

TEST_CASE("a window without a source gets nothing") {
  CHECK(draw(Scenario::none, 1).sources.empty());
  CHECK(draw(Scenario::none, 1).activity.isZero());
}

}  // namespace
}  // namespace candle
