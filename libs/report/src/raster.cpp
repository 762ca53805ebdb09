#include "raster.hpp"

#include <algorithm>
#include <cmath>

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
    : width_(width),
      height_(height),
      samples_(2 * width, 2 * height),
      to_pixels_(parallel_projection(width, height, box, eye, up, scale)),
      eye_(eye.normalized()) {}

void Scene::draw(const Points& vertices, const Points& normals, std::span<const Triangle> triangles,
                 const std::vector<Colour>& colours) {
  std::vector<Corner> corners(vertices.size());
  for (size_t vertex = 0; vertex < corners.size(); ++vertex) {
    const Eigen::Array3f place = 2 * (to_pixels_ * vertices[vertex]).cast<float>().array() + 0.5F;
    const Eigen::Array3<std::uint32_t> parts = (255 * colours[vertex] + 0.5F).cast<std::uint32_t>();
    corners[vertex] = {.x = place.x(),
                       .y = place.y(),
                       .depth = place.z(),
                       .facing = static_cast<float>(normals[vertex].dot(eye_)),
                       .colour = parts[0] | parts[1] << 8U | parts[2] << 16U};
  }
  samples_.fill(corners, triangles);
}

Image Scene::image() const {
  Image image(width_, height_);
  std::uint8_t* bytes = image.bytes.data();
  for (int y = 0; y < height_; ++y) {
    const std::uint32_t* upper = &samples_.colour[static_cast<size_t>(2 * y) * samples_.width];
    const std::uint32_t* lower = upper + samples_.width;
    for (const std::uint32_t* const end = lower; upper < end; upper += 2, lower += 2) {
      const auto mean = [&](std::uint32_t mask) {
        return ((upper[0] & mask) + (upper[1] & mask) + (lower[0] & mask) + (lower[1] & mask)) / 4;
      };
      const std::uint32_t red_blue = mean(0xff00ffU);
      const std::uint32_t green = mean(0xff00U);
      for (const std::uint32_t part : {red_blue, green >> 8U, red_blue >> 16U})
        *bytes++ = static_cast<std::uint8_t>(part);
    }
  }
  return image;
}

}  // namespace candle
