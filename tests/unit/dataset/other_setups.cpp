#include <set>

#include "candle/geometry/icosphere.hpp"
#include "other_anatomy.hpp"
#include "random_cap.hpp"
#include "support/support.hpp"

using namespace candle;

namespace {

/// Each vertex of a sphere is a region, and those near the top are sources.
Window window_on_sphere() {
  const Mesh sphere = icosphere(3);
  const Index regions = std::ssize(sphere.vertices);
  Window window;
  window.gain = normal_matrix(8, regions, 1);
  window.activity = normal_matrix(regions, 5, 2);
  window.problem = {.gain = window.gain,
                    .position = sphere.vertices,
                    .area = Vector::Ones(regions),
                    .neighbours = vertex_neighbours(sphere)};
  for (int region = 0; region < regions; ++region)
    if (sphere.vertices[region].z() > 0.8) {
      window.sources.push_back(region);
      window.activity.row(region).setConstant(100);
    }
  return window;
}

}  // namespace

TEST_CASE("a coarser atlas keeps the cortex whole, and its sources where they were") {
  for (int seed = 0; seed < 10; ++seed) {
    const Window fine = window_on_sphere();
    Window coarse = fine;
    Random random(seed, Purpose::test);
    coarsen_atlas(coarse, random);
    const Problem& problem = coarse.problem;
    CHECK(problem.area.size() >= 68);
    CHECK(problem.area.size() < 450);
    CHECK(problem.area.sum() == fine.problem.area.sum());
    CHECK(problem.area.maxCoeff() < 4 * problem.area.mean());
    CHECK(relative_error(coarse.gain.rowwise().sum(), fine.gain.rowwise().sum()) < 1e-5);
    REQUIRE_FALSE(coarse.sources.empty());
    for (int region = 0; region < problem.area.size(); ++region) {
      const bool is_source = std::ranges::binary_search(coarse.sources, region);
      CHECK(is_source == (coarse.activity(region, 0) == 100));
      CHECK((is_source ? problem.position[region].z() > 0.55 : problem.position[region].z() < 0.9));
      for (const int other : problem.neighbours[region])
        CHECK(std::ranges::count(problem.neighbours[other], region) == 1);
    }
  }
}

TEST_CASE("a random cap has about the wanted number of electrodes, well apart") {
  Points dense = icosphere(3).vertices;
  std::erase_if(dense, [](const Point& point) { return point.z() < -0.2; });
  std::set<std::vector<int>> caps;
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed, Purpose::test);
    const std::vector<int> cap = random_cap(dense, {}, 20, random);
    CHECK(cap.size() >= 16);
    CHECK(cap.size() <= 20);
    CHECK(std::ranges::is_sorted(cap));
    for (const int a : cap)
      for (const int b : cap) CHECK((a == b || (dense[a] - dense[b]).norm() > 0.3));
    caps.insert(cap);
  }
  CHECK(caps.size() > 15);
}
