#include <numbers>
#include <numeric>

#include "candle/geometry/atlas.hpp"
#include "candle/geometry/fitting.hpp"
#include "candle/geometry/icosphere.hpp"
#include "candle/geometry/remesh.hpp"
#include "candle/geometry/surface_search.hpp"
#include "support/support.hpp"

namespace candle {

TEST_CASE("an icosphere is closed, outward and nested in the next") {
  Mesh sphere = icosphere(3);
  CHECK(sphere.vertices.size() == icosphere_vertex_count(3));
  CHECK(!find_open_edge(sphere));
  CHECK(vertex_normals(sphere)[77].dot(sphere.vertices[77]) > 0.999);
  const auto areas = vertex_areas(sphere);
  CHECK(std::ranges::fold_left(areas, 0.0, std::plus()) ==
        doctest::Approx(4 * std::numbers::pi).epsilon(0.01));
  CHECK(undo_subdivision(sphere).value().triangles == icosphere(2).triangles);
  sphere.triangles.pop_back();
  CHECK(find_open_edge(sphere));
}

TEST_CASE("closest points and rays agree with the sphere") {
  const SurfaceSearch search(icosphere(4));
  const Matrix queries = normal_matrix(200, 3, 1);
  for (const auto& row : queries.rowwise()) {
    const Point query = row.transpose().cast<double>();
    CHECK(std::abs(search.closest(query).height - (query.norm() - 1)) < 2e-3);
    CHECK(search.first_hit(Point::Zero(), query.normalized()).value() == doctest::Approx(1).epsilon(2e-3));
  }
  CHECK(!search.first_hit({2, 0, 0}, Point::UnitX()));
}

TEST_CASE("a fold is smoothed out and the rest stays") {
  const Mesh sphere = icosphere(3);
  Mesh folded = sphere;
  const int neighbour = vertex_neighbours(sphere)[100][0];
  folded.vertices[100] += 1.6 * (sphere.vertices[neighbour] - sphere.vertices[100]);
  CHECK(smooth_folds(folded));
  for (const Triangle& triangle : folded.triangles)
    CHECK(folded.vector_area(triangle).dot(folded.vertices[triangle[0]]) > 0);
  CHECK(rms_distance(folded.vertices, sphere.vertices) < 0.01);
}

TEST_CASE("patches have equal areas") {
  const Mesh sphere = icosphere(4);
  const Atlas atlas{.names = Names(40),
                    .vertex_region = equal_area_patches(sphere.vertices, vertex_areas(sphere), 40)};
  const Vector area = measure_regions(sphere, atlas).area;
  CHECK(area.minCoeff() > 0.9 * area.mean());
  CHECK(area.maxCoeff() < 1.1 * area.mean());
  for (const auto& neighbours : region_neighbours(sphere, atlas)) CHECK(neighbours.size() >= 4);
}

}  // namespace candle
