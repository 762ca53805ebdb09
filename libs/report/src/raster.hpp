#pragma once

#include <array>
#include <span>
#include <vector>

#include "candle/geometry/mesh.hpp"
#include "candle/report/image.hpp"
#include "samples.hpp"

namespace candle {

/// From metres to pixels, x to the right, y down and z towards the eye, with the box in the middle.
Eigen::Affine3d parallel_projection(int width, int height, const Eigen::AlignedBox3d& box, const Point& eye,
                                    const Point& up, double scale);

struct Viewpoint {
  const char* caption;
  std::span<const Triangle> triangles;
  Point eye;
  Point up;
};

/// Two rows of three: the left hemisphere, both, and the right. The left's triangles come first.
std::array<Viewpoint, 6> standard_viewpoints(std::span<const Triangle> both, Eigen::Index left_triangles);

/// A parallel projection, lit from the eye, with hidden surfaces removed. It takes four samples a pixel.
class Scene {
 public:
  /// Looks at `box` from the direction `eye`, at `scale` pixels a metre.
  Scene(int width, int height, const Eigen::AlignedBox3d& box, const Point& eye, const Point& up,
        double scale);

  /// Each corner's colour holds for the part of the triangle nearest to it.
  void draw(const Points& vertices, const Points& normals, std::span<const Triangle> triangles,
            const std::vector<Colour>& colours);

  [[nodiscard]] Image image() const;
  [[nodiscard]] const Eigen::Affine3d& to_pixels() const { return to_pixels_; }

 private:
  int width_;
  int height_;
  Samples samples_;
  Eigen::Affine3d to_pixels_;
  Point eye_;
};

}  // namespace candle
