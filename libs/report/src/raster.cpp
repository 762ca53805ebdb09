#include "raster.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace candle {

Eigen::Affine3d parallel_projection(int width, int height, const Eigen::AlignedBox3d& box, const Point& eye,
                                    const Point& up, double scale) {
  const Point towards = eye.normalized();
  const Point right = up.cross(towards).normalized();
  Eigen::Matrix3d axes;
  axes << right.transpose(), right.cross(towards).transpose(), towards.transpose();
  return Eigen::Translation3d(width / 2.0, height / 2.0, 0) * Eigen::Affine3d(scale * axes) *
         Eigen::Translation3d(-box.center());
}

std::array<Viewpoint, 6> standard_viewpoints(std::span<const Triangle> both, Eigen::Index left_triangles) {
  const auto left = both.first(left_triangles);
  const auto right = both.subspan(left_triangles);
  return {{{"Left, lateral", left, -Point::UnitX(), Point::UnitZ()},
           {"From above, left side up", both, Point::UnitZ(), -Point::UnitX()},
           {"Right, lateral", right, Point::UnitX(), Point::UnitZ()},
           {"Left, medial", left, Point::UnitX(), Point::UnitZ()},
           {"From below, right side up", both, -Point::UnitZ(), Point::UnitX()},
           {"Right, medial", right, -Point::UnitX(), Point::UnitZ()}}};
}

Scene::Scene(int width, int height, const Eigen::AlignedBox3d& box, const Point& eye, const Point& up,
             double scale)
    : image_(width, height),
      depth_(image_.pixels.size(), std::numeric_limits<float>::lowest()),
      to_pixels_(parallel_projection(width, height, box, eye, up, scale)),
      eye_(eye.normalized()) {}

void Scene::draw(const Points& vertices, const Points& normals, std::span<const Triangle> triangles,
                 const std::vector<Colour>& colours) {
  const Points projected = transformed(vertices, to_pixels_);
  for (const Triangle& triangle : triangles) {
    const Point& a = projected[triangle[0]];
    const Point& b = projected[triangle[1]];
    const Point& c = projected[triangle[2]];
    const double area = (b - a).cross(c - a).z();
    if (area >= 0) continue;  // faces away
    const Eigen::Vector3d depths(a.z(), b.z(), c.z());
    const Eigen::Vector3d facing(normals[triangle[0]].dot(eye_), normals[triangle[1]].dot(eye_),
                                 normals[triangle[2]].dot(eye_));
    const Point low = a.cwiseMin(b).cwiseMin(c).cwiseMax(0).array().ceil();
    const Point high = a.cwiseMax(b).cwiseMax(c).cwiseMin(Point(image_.width - 1, image_.height - 1, 0));
    for (auto y = static_cast<int>(low.y()); y <= high.y(); ++y) {
      for (auto x = static_cast<int>(low.x()); x <= high.x(); ++x) {
        const auto side = [&](const Point& from, const Point& to) {
          return (from.x() - x) * (to.y() - y) - (from.y() - y) * (to.x() - x);
        };
        const Eigen::Vector3d weights = Eigen::Vector3d(side(b, c), side(c, a), side(a, b)) / area;
        float& nearest = depth_[static_cast<size_t>(y) * image_.width + x];
        if (weights.minCoeff() < -1e-9 || weights.dot(depths) <= nearest) continue;
        nearest = static_cast<float>(weights.dot(depths));
        int corner = 0;
        weights.maxCoeff(&corner);
        image_.at(x, y) =
            colours[triangle[corner]] * static_cast<float>(0.4 + 0.6 * std::max(0.0, weights.dot(facing)));
      }
    }
  }
}

}  // namespace candle
