#pragma once

#include <memory>
#include <optional>

#include "candle/geometry/mesh.hpp"

namespace candle {

struct SurfacePoint {
  Point position;
  Point normal;  ///< outward, interpolated between the corners
  Triangle triangle;
  Eigen::Vector3d weights;  ///< barycentric
  double height;            ///< of the query above the surface; negative inside
};

/// Geometric queries against a closed mesh that is wound outward.
class SurfaceSearch {
 public:
  explicit SurfaceSearch(const Mesh& mesh);
  ~SurfaceSearch();
  SurfaceSearch(const SurfaceSearch&) = delete;
  SurfaceSearch& operator=(const SurfaceSearch&) = delete;

  [[nodiscard]] SurfacePoint closest(const Point& query) const;

  /// How far along a unit direction a ray first meets the surface.
  [[nodiscard]] std::optional<double> first_hit(const Point& origin, const Point& direction) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace candle
