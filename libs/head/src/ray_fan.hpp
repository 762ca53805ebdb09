#pragma once

#include <functional>

#include "candle/core/matrix.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle {

/// One value for each ray of a fan; as distances along them, a closed surface.
using RayValues = Eigen::ArrayXd;

/// Rays in all directions from the middle of a box, about 3 mm apart where they leave a skull.
class RayFan {
 public:
  explicit RayFan(const Eigen::AlignedBox3d& box);

  [[nodiscard]] Index count() const { return std::ssize(directions_.vertices); }
  [[nodiscard]] const Point& direction(Index ray) const { return directions_.vertices[ray]; }
  [[nodiscard]] Point at(Index ray, double distance) const { return centre_ + distance * direction(ray); }

  /// Calls `value_of` for every ray, in parallel.
  [[nodiscard]] RayValues map(const std::function<double(Index)>& value_of) const;

  /// `rounds` times, replaces each value by a quantile of it and its neighbours: 0 erodes, 1 dilates.
  [[nodiscard]] RayValues rank_filtered(RayValues values, double share, int rounds) const;

  /// `rounds` times, replaces each value by the mean of it and its neighbours.
  [[nodiscard]] RayValues blurred(RayValues values, int rounds) const;

  [[nodiscard]] Mesh surface(const RayValues& distances) const;

 private:
  Point centre_;
  Mesh directions_;
  Neighbours patches_;  ///< each ray's neighbours and itself
};

}  // namespace candle
