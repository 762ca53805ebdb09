#include "candle/geometry/surface_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <unsupported/Eigen/BVH>

namespace candle {
namespace {

using Box = Eigen::AlignedBox3d;
using Corners = Eigen::Matrix3d;  // one a column
constexpr double infinity = std::numeric_limits<double>::infinity();

Eigen::Vector3d closest_weights(const Corners& corners, const Point& query) {
  const Point ab = corners.col(1) - corners.col(0);
  const Point ac = corners.col(2) - corners.col(0);
  const Point offset = query - corners.col(0);
  const Point normal = ab.cross(ac);
  const double b = offset.cross(ac).dot(normal) / normal.squaredNorm();
  const double c = ab.cross(offset).dot(normal) / normal.squaredNorm();
  if (b >= 0 && c >= 0 && b + c <= 1) return {1 - b - c, b, c};

  Eigen::Vector3d best = Eigen::Vector3d::UnitX();
  for (int from = 0; from < 3; ++from) {
    const int to = (from + 1) % 3;
    const Point edge = corners.col(to) - corners.col(from);
    Eigen::Vector3d weights = Eigen::Vector3d::Zero();
    weights[to] = std::clamp((query - corners.col(from)).dot(edge) / edge.squaredNorm(), 0.0, 1.0);
    weights[from] = 1 - weights[to];
    if ((corners * weights - query).squaredNorm() < (corners * best - query).squaredNorm()) best = weights;
  }
  return best;
}

double ray_to_triangle(const Corners& corners, const Point& origin, const Point& direction) {
  constexpr double rounding = 1e-9;  // so that no ray slips between two triangles
  const Point ab = corners.col(1) - corners.col(0);
  const Point ac = corners.col(2) - corners.col(0);
  const Point offset = origin - corners.col(0);
  const double determinant = ab.dot(direction.cross(ac));
  const double b = offset.dot(direction.cross(ac)) / determinant;
  const double c = direction.dot(offset.cross(ab)) / determinant;
  const double distance = ac.dot(offset.cross(ab)) / determinant;
  return b >= -rounding && c >= -rounding && b + c <= 1 + rounding && distance >= 0 ? distance : infinity;
}

double ray_to_box(const Box& box, const Point& origin, const Point& direction) {
  constexpr double margin = 1e-9;
  const Eigen::Array3d low = ((box.min() - origin).array() - margin) / direction.array();
  const Eigen::Array3d high = ((box.max() - origin).array() + margin) / direction.array();
  const double entry = std::max(low.min(high).maxCoeff(), 0.0);
  return entry <= low.max(high).minCoeff() ? entry : infinity;
}

/// Adapts two cost functions to Eigen's branch-and-bound search, and remembers the best triangle.
template <class BoxCost, class TriangleCost>
struct Minimiser {
  using Scalar = double;

  double minimumOnVolume(const Box& box) { return box_cost(box); }  // NOLINT(readability-identifier-naming)

  double minimumOnObject(int triangle) {  // NOLINT(readability-identifier-naming)
    const double cost = triangle_cost(triangle);
    if (cost < best_cost) {
      best_cost = cost;
      best = triangle;
    }
    return cost;
  }

  BoxCost box_cost;
  TriangleCost triangle_cost;
  double best_cost = infinity;
  int best = 0;
};

}  // namespace

struct SurfaceSearch::Tree {
  [[nodiscard]] static Corners gather(const Points& points, const Triangle& triangle) {
    return as_columns(points)(Eigen::indexing::all, triangle);
  }

  [[nodiscard]] Corners corners(int triangle) const {
    return gather(mesh.vertices, mesh.triangles[triangle]);
  }

  template <class BoxCost, class TriangleCost>
  [[nodiscard]] std::pair<int, double> minimise(BoxCost box_cost, TriangleCost triangle_cost) const {
    Minimiser<BoxCost, TriangleCost> minimiser{.box_cost = box_cost, .triangle_cost = triangle_cost};
    Eigen::BVMinimize(boxes, minimiser);
    return {minimiser.best, minimiser.best_cost};
  }

  Mesh mesh;
  Points normals;
  Eigen::KdBVH<double, 3, int> boxes;
};

SurfaceSearch::SurfaceSearch(const Mesh& mesh) : tree_(std::make_unique<Tree>()) {
  tree_->mesh = mesh;
  tree_->normals = vertex_normals(mesh);
  std::vector<int> triangles(mesh.triangles.size());
  std::ranges::iota(triangles, 0);
  std::vector<Box> boxes;
  for (const int triangle : triangles) {
    const Corners corners = tree_->corners(triangle);
    boxes.emplace_back(corners.rowwise().minCoeff(), corners.rowwise().maxCoeff());
  }
  tree_->boxes.init(triangles.begin(), triangles.end(), boxes.begin(), boxes.end());
}

SurfaceSearch::~SurfaceSearch() = default;

SurfacePoint SurfaceSearch::closest(const Point& query) const {
  const auto [index, squared_distance] =
      tree_->minimise([&](const Box& box) { return box.squaredExteriorDistance(query); },
                      [&](int triangle) {
                        const Corners corners = tree_->corners(triangle);
                        return (corners * closest_weights(corners, query) - query).squaredNorm();
                      });
  const Triangle& triangle = tree_->mesh.triangles[index];
  const Corners corners = tree_->corners(index);
  const Eigen::Vector3d weights = closest_weights(corners, query);
  const Point position = corners * weights;
  const Point normal = (Tree::gather(tree_->normals, triangle) * weights).normalized();
  return {.position = position,
          .normal = normal,
          .triangle = triangle,
          .weights = weights,
          .height = std::copysign(std::sqrt(squared_distance), normal.dot(query - position))};
}

std::optional<double> SurfaceSearch::first_hit(const Point& origin, const Point& direction) const {
  const double distance =
      tree_
          ->minimise(
              [&](const Box& box) { return ray_to_box(box, origin, direction); },
              [&](int triangle) { return ray_to_triangle(tree_->corners(triangle), origin, direction); })
          .second;
  return std::isfinite(distance) ? std::optional(distance) : std::nullopt;
}

}  // namespace candle
