#include <array>

#include "candle/report/heat_colour.hpp"
#include "candle/report/source_view.hpp"
#include "lettering.hpp"

namespace candle {

Image draw_slices(const Volume& t1, const Volume& heat, const Point& point) {
  constexpr int side = 350;
  constexpr double pixel = 0.6 * millimetre;
  constexpr std::array<std::array<int, 2>, 3> planes = {
      {{1, 2}, {0, 2}, {0, 1}}};  // the axes to the right and up
  constexpr std::array captions = {"Sagittal, front on the right", "Coronal, left on the left",
                                   "Axial, left on the left"};
  const std::vector<float> sample = t1.sorted_sample();
  const float white = std::max(sample[sample.size() * 995 / 1000], 1e-20F);
  const Point centre = heat.to_world * Point(heat.size.cast<double>() / 2);
  const Eigen::Affine3d to_t1 = t1.to_world.inverse();
  const Eigen::Affine3d to_heat = heat.to_world.inverse();
  const Lettering lettering;
  Image image(3 * side, side + 26);
  for (int panel = 0; panel < 3; ++panel) {
    const auto [right, up] = planes[panel];
    for (int y = 0; y < side; ++y)
      for (int x = 0; x < side; ++x) {
        Point at = point;
        at[right] = centre[right] + pixel * (x - side / 2.0);
        at[up] = centre[up] - pixel * (y - side / 2.0);
        Colour colour = Colour::Constant(t1.interpolate(to_t1 * at) / white);
        if (const float share = heat.interpolate((to_heat * at).array().round()); share > 0)
          colour = 0.2F * colour + 0.8F * heat_colour(share);
        image.set(panel * side + x, y, colour);
      }
    const Pixel peak(panel * side + side / 2.0 + (point - centre)[right] / pixel,
                     side / 2.0 - (point - centre)[up] / pixel);
    for (const Pixel& arm : {Pixel(1, 0), Pixel(-1, 0), Pixel(0, 1), Pixel(0, -1)})
      Pen{.colour = Colour(0.3F, 0.85F, 1), .width = 1.2}.line(image, peak + 7 * arm, peak + 22 * arm);
    lettering.write(image, captions[panel], {panel * side + side / 2, side + 19}, 14);
  }
  return image;
}

}  // namespace candle
