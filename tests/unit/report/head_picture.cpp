#include "candle/report/head_picture.hpp"

#include <algorithm>

#include "candle/geometry/icosphere.hpp"
#include "pen.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

Mesh sphere(double radius_in_mm) {
  Mesh mesh = icosphere(4);
  for (Point& vertex : mesh.vertices) vertex *= radius_in_mm * millimetre;
  return mesh;
}

Image draw(const Volume* t1, const Points& electrodes = {}, const Names& names = {},
           const Points& coils = {}) {
  const Shells shells{.scalp = sphere(90), .outer_skull = sphere(82), .inner_skull = sphere(74)};
  return draw_head_check(shells, sphere(60), t1, electrodes, names, coils);
}

/// The pixels of one panel that `wanted` accepts, measured from the panel's middle.
template <class Wanted>
std::vector<Pixel> find_pixels(const Image& image, int row, int column, const Wanted& wanted) {
  const int side = image.width / 4;
  std::vector<Pixel> found;
  for (int y = 0; y < side; ++y)
    for (int x = 0; x < side; ++x)
      if (wanted(image.at(column * side + x, row * side + y))) found.emplace_back(x - side / 2, y - side / 2);
  return found;
}

Pixel mean(const std::vector<Pixel>& pixels) {
  REQUIRE_FALSE(pixels.empty());
  return std::accumulate(pixels.begin(), pixels.end(), Pixel::Zero().eval()) / std::ssize(pixels);
}

bool is_red(const Colour& colour) { return colour[0] > 0.8 && colour[1] < 0.2 && colour[2] < 0.2; }
bool is_blue(const Colour& colour) { return colour[0] < 0.3 && colour[1] < 0.5 && colour[2] > 0.9; }

}  // namespace

TEST_CASE("a central slice shows each surface in its own colour at its own radius") {
  const Image image = draw(nullptr);
  const auto radius_of = [&](const Colour& hue) {
    const auto pixels = find_pixels(image, 1, 1, [&](const Colour& colour) {
      return colour.maxCoeff() > 0.5 && colour.matrix().normalized().dot(hue.matrix().normalized()) > 0.999;
    });
    REQUIRE(pixels.size() > 300);
    const auto [nearest, farthest] =
        std::ranges::minmax(pixels, {}, [](const Pixel& pixel) { return pixel.norm(); });
    CHECK(farthest.norm() - nearest.norm() < 2);
    return (farthest.norm() + nearest.norm()) / 2;
  };
  const double pixels_per_mm = radius_of({0.2F, 0.95F, 0.4F}) / 90;
  CHECK(std::abs(radius_of({1, 0.85F, 0.1F}) - 82 * pixels_per_mm) < 1);
  CHECK(std::abs(radius_of({1, 0.35F, 0.8F}) - 74 * pixels_per_mm) < 1);
  CHECK(std::abs(radius_of({0.25F, 0.75F, 1}) - 60 * pixels_per_mm) < 1);
  CHECK(image.at(image.width / 8, image.width / 8).isZero());
  CHECK(image.png().starts_with("\x89PNG"));
}

TEST_CASE("the left of the T1 is on the left of coronal and axial slices, whatever its voxel order") {
  Volume t1;
  t1.size = {10, 10, 10};
  t1.to_world = Eigen::Scaling(-0.02, 0.02, 0.02) * Eigen::Translation3d(-4.5, -4.5, -4.5);
  for (int voxel = 0; voxel < t1.size.prod(); ++voxel) t1.values.push_back(voxel % 10 < 5 ? 0 : 500);
  const Image image = draw(&t1);
  for (const int column : {1, 3})
    CHECK(mean(find_pixels(image, 1, column, [](const Colour& colour) { return colour.isOnes(); })).x() <
          -50);
}

TEST_CASE("a sensor is seen from its own side of the head") {
  const Point left_front_top = Point(-1, 1, 1).normalized();
  const Image image = draw(nullptr, {0.09 * left_front_top}, {}, {-0.12 * left_front_top});
  CHECK(mean(find_pixels(image, 2, 0, is_red)).x() < 0);  // from the left, the nose points left
  CHECK(mean(find_pixels(image, 2, 1, is_red)).x() > 0);  // face to face
  CHECK(find_pixels(image, 2, 2, is_red).empty());
  CHECK((mean(find_pixels(image, 2, 3, is_red)).array() < 0).all());
  CHECK(find_pixels(image, 2, 0, is_blue).empty());
  CHECK(mean(find_pixels(image, 2, 2, is_blue)).y() > 0);
}

TEST_CASE("electrodes are named, landmarks or not") {
  const auto ink = [](const Names& names) {
    const Image image = draw(nullptr, {Point(0, 0, 0.09)}, names);
    return find_pixels(image, 2, 3, [](const Colour& colour) { return colour.maxCoeff() < 0.3; }).size();
  };
  CHECK(ink({""}) > ink({}));
  CHECK(ink({"Cz"}) > ink({""}));
  CHECK(ink({"E257"}) > ink({"Cz"}));
}

TEST_CASE("a pen leaves out what lies beyond the image") {
  Image image(5, 5);
  const Pen pen{.colour = Colour::Zero(), .width = 1};
  pen.line(image, {-100, 2}, {1e12, 2});
  pen.dot(image, {1e12, 0});
  pen.dot(image, {std::nan(""), 0});
  for (int y = 0; y < 5; ++y)
    for (int x = 0; x < 5; ++x) CHECK(image.at(x, y)[0] == doctest::Approx(y == 2 ? 0 : 1));
}

}  // namespace candle
