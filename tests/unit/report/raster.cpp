#include "raster.hpp"

#include <cmath>

#include "candle/geometry/icosphere.hpp"
#include "support/support.hpp"
#include "traces.hpp"

namespace candle {

TEST_CASE("a ball is a disc without cracks, lit by the cosine, that hides what is behind it") {
  for_each_instruction_set([] {
    const Mesh ball = icosphere(4);
    // It reaches over the upper and the lower edge.
    Scene scene(101, 61, bounding_box(ball.vertices), Point::UnitX(), Point::UnitZ(), 40);
    scene.draw(ball.vertices, ball.vertices, ball.triangles,
               std::vector(ball.vertices.size(), Colour(1, 0.5F, 0)));
    scene.draw(transformed(ball.vertices, Eigen::Affine3d(Eigen::Scaling(0.5))), ball.vertices,
               ball.triangles, std::vector(ball.vertices.size(), Colour(0, 0, 1)));
    const Image image = scene.image();
    float worst = 0;
    for (int y = 0; y < image.height; ++y)
      for (int x = 0; x < image.width; ++x) {
        const double radius = std::hypot(x - 50.5, y - 30.5) / 40;
        if (std::abs(radius - 1) < 0.04) continue;
        const auto light = static_cast<float>(0.4 + 0.6 * std::sqrt(std::max(0.0, 1 - radius * radius)));
        const Colour expected = radius > 1 ? Colour(1, 1, 1) : Colour(light, light / 2, 0);
        worst = std::max(worst, (image.at(x, y) - expected).abs().maxCoeff());
      }
    CHECK(worst < 0.02);
  });
}

TEST_CASE("a trace shows a spike of one sample among thousands") {
  Matrix values = Matrix::Zero(1, 10'001);
  values(0, 5'055) = 1;
  const Image image = plot_traces(values, 1, 100, 41, Colour::Zero());
  for (int x = 0; x < image.width; ++x)
    for (int y = 0; y < image.height; ++y)
      CHECK((image.at(x, y)[0] < 0.5F) == (y == 20 || (x == 50 && y < 20)));
}

}  // namespace candle
