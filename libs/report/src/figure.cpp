#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "candle/core/threads.hpp"
#include "candle/report/heat_colour.hpp"
#include "lettering.hpp"
#include "raster.hpp"
#include "traces.hpp"
#include "view_parts.hpp"

namespace candle {
namespace {

constexpr int view_width = 700;
constexpr int view_height = 500;
constexpr int views_top = 130;
constexpr int signals_top = views_top + 2 * (view_height + 30) + 110;
constexpr int small = 29;  // 7 points
const Colour mark(0, 0.45F, 0.85F);

std::vector<Colour> vertex_colours(const DisplayCortex& cortex, const Vector& shares) {
  std::vector<Colour> colours;
  for (size_t vertex = 0; const int region : cortex.region) {
    colours.push_back(region != no_region && shares[region] >= 0 ? heat_colour(shares[region])
                                                                 : Colour::Constant(cortex.grey[vertex]));
    if (cortex.outline[vertex++] != 0) colours.back() = mark;
  }
  return colours;
}

/// Contacts have no place on an inflated cortex, so with them it stays folded. They show through it.
void draw_views(Image& image, const Lettering& lettering, const DisplayCortex& cortex, const Vector& shares) {
  const Mesh mesh{.vertices = cortex.contacts.empty() ? cortex.inflated : cortex.mesh.vertices,
                  .triangles = cortex.mesh.triangles};
  const auto views = standard_viewpoints(mesh.triangles, cortex.left_triangles);
  const Points normals = vertex_normals(mesh);
  const std::vector<Colour> colours = vertex_colours(cortex, shares);
  const Eigen::AlignedBox3d box = bounding_box(mesh.vertices);
  const double scale =
      0.97 * std::min(view_width / box.sizes().y(), view_height / std::max(box.sizes().x(), box.sizes().z()));
  const auto corner_of = [](Index index) {
    return Eigen::Vector2i(index % 3 * view_width, views_top + index / 3 * (view_height + 30));
  };
  parallel_for(std::ssize(views), [&](Index index) {
    const Viewpoint& view = views[index];
    Scene scene(view_width, view_height, box, view.eye, view.up, scale);
    scene.draw(mesh.vertices, normals, view.triangles, colours);
    Image picture = scene.image();
    for (const Point& contact : cortex.contacts)
      if (index % 3 == 1 || (contact.x() < box.center().x()) == (index % 3 == 0))
        for (const Pen& pen : {Pen{.colour = Colour::Ones(), .width = 15}, Pen{.colour = mark, .width = 11}})
          pen.dot(picture, (scene.to_pixels() * contact).head<2>());
    image.paste(picture, corner_of(index).x(), corner_of(index).y());
  });
  for (Index index = 0; const Viewpoint& view : views)
    lettering.write(image, view.caption,
                    corner_of(index++).cast<double>() + Pixel(view_width / 2, view_height + 20), small);
}

void draw_scale(Image& image, const Lettering& lettering, const Vector& strengths,
                const std::string& caption) {
  constexpr int left = 800;
  constexpr int width = 500;
  constexpr int top = signals_top - 85;
  for (int x = 0; x < width; ++x)
    for (int y = 0; y < 26; ++y) image.set(left + x, top + y, heat_colour(static_cast<float>(x) / width));
  lettering.write(image, fmt::format("{:.3g}", strengths.minCoeff()), {left - 14, top + 24}, small,
                  Lettering::right);
  lettering.write(image, fmt::format("{:.3g} {}", strengths.maxCoeff(), caption),
                  {left + width + 14, top + 24}, small, Lettering::left, 760);
}

/// 1, 2 or 5 times a power of ten, so that `span` holds a few.
double tick_step(double span) {
  const double decade = std::pow(10, std::floor(std::log10(span / 3)));
  return decade * (span / decade > 15 ? 5 : span / decade > 6 ? 2 : 1);
}

void draw_traces(Image& image, const Lettering& lettering, const Matrix& values, const ScalpMap& map,
                 const ShownSegment& segment, double rate) {
  constexpr double left = 230;
  constexpr double width = 1300;
  constexpr double middle = signals_top + 170;
  constexpr double reach = 160;
  const double largest = std::max<double>(values.cwiseAbs().maxCoeff(), 1e-9);
  const double duration = static_cast<double>(std::max<Index>(1, values.cols() - 1)) / rate;
  const auto x_of = [&](double time) { return left + width * (time - segment.onset) / duration; };
  image.paste(plot_traces(values, static_cast<float>(largest), static_cast<int>(width),
                          static_cast<int>(2 * reach) + 1, {0.2F, 0.3F, 0.46F}),
              static_cast<int>(left), static_cast<int>(middle - reach));
  const Pen axis{.colour = lettering.ink, .width = 2};
  Pen{.colour = Colour(0.85F, 0.2F, 0.1F), .width = 3}.line(image, {x_of(segment.peak_time), middle - reach},
                                                            {x_of(segment.peak_time), middle + reach});
  axis.line(image, {left - 12, middle - reach}, {left - 12, middle + reach});
  axis.line(image, {left, middle + reach + 12}, {left + width, middle + reach + 12});
  const double level = tick_step(2 * largest);
  for (long tick = std::lround(std::ceil(-largest / level)); static_cast<double>(tick) * level <= largest;
       ++tick) {
    const double y = middle - reach * static_cast<double>(tick) * level / largest;
    axis.line(image, {left - 22, y}, {left - 12, y});
    lettering.write(image, fmt::format("{:.4g}", static_cast<double>(tick) * level), {left - 30, y + 10},
                    small, Lettering::right);
  }
  const double step = tick_step(duration);
  for (long tick = std::lround(std::ceil(segment.onset / step - 1e-6));
       x_of(static_cast<double>(tick) * step) <= left + width + 0.5; ++tick) {
    const double x = x_of(static_cast<double>(tick) * step);
    axis.line(image, {x, middle + reach + 12}, {x, middle + reach + 22});
    lettering.write(image, fmt::format("{:.9g}", static_cast<double>(tick) * step), {x, middle + reach + 54},
                    small);
  }
  lettering.write(image, "Time (s)", {left + width / 2, middle + reach + 94}, small);
  lettering.write(image, map.unit, {70, middle + 10}, small);
}

void draw_scalp(Image& image, const Lettering& lettering, const Vector& values, const ScalpMap& map,
                double time) {
  constexpr int radius = 165;
  const Pixel middle(1830, signals_top + 185);
  const Vector grid = map.to_grid * (map.rectified ? Vector(values.cwiseAbs()) : values);
  const float largest = std::max(values.cwiseAbs().maxCoeff(), 1e-9F);
  for (int y = -radius; y <= radius; ++y)
    for (int x = -radius; x <= radius; ++x) {
      if (x * x + y * y > radius * radius) continue;
      const Eigen::Array2f at =
          ((Eigen::Array2f(x, y) / radius + 1) * (ScalpMap::side - 1) / 2).min(ScalpMap::side - 1.001F);
      const Eigen::Array2f part = at - at.floor();
      const float* cell = &grid[static_cast<int>(at.y()) * ScalpMap::side + static_cast<int>(at.x())];
      const float share =
          std::lerp(std::lerp(cell[0], cell[1], part.x()),
                    std::lerp(cell[ScalpMap::side], cell[ScalpMap::side + 1], part.x()), part.y()) /
          largest;
      const Colour end = share > 0 ? Colour(0.75F, 0.1F, 0.15F) : Colour(0.13F, 0.35F, 0.68F);
      image.blend(static_cast<int>(middle.x()) + x, static_cast<int>(middle.y()) + y, end,
                  std::min(std::abs(share), 1.0F));
    }
  const Pen pen{.colour = lettering.ink, .width = 2.5};
  const auto rim = [&](double degrees) -> Pixel {
    return middle + radius * Pixel(std::sin(degrees * std::numbers::pi / 180),
                                   -std::cos(degrees * std::numbers::pi / 180));
  };
  for (int degrees = 0; degrees < 360; degrees += 3) pen.line(image, rim(degrees), rim(degrees + 3));
  for (const int degrees : {-7, 7}) pen.line(image, rim(degrees), middle - Pixel(0, radius + 20));
  for (const auto& place : map.places.colwise())
    Pen{.colour = lettering.ink, .width = 3.5}.dot(image, middle + radius * Pixel(place.x(), -place.y()));
  lettering.write(image, "L", middle + Pixel(-radius - 24, 10), small);
  lettering.write(image, "R", middle + Pixel(radius + 24, 10), small);
  lettering.write(image, fmt::format("{} at {:.3f} s", map.title, time), middle + Pixel(0, radius + 40),
                  small, Lettering::centre, 520);
  lettering.write(
      image,
      fmt::format("{} {:.3g} {}", map.rectified ? "white to red: 0 to" : "blue to red: ±", largest, map.unit),
      middle + Pixel(0, radius + 79), small, Lettering::centre, 520);
}

}  // namespace

Image SourceView::figure(const ShownSegment& segment) const {
  const SourceLayer& layer = segment.layers.front();
  const Lettering lettering;
  Image image(3 * view_width, signals_top + 450);
  lettering.write(
      image,
      fmt::format("{}, {}{}", layer.method, segment.title, parts_->head.is_template ? "; template head" : ""),
      {30, 52}, 38, Lettering::left, image.width - 60);
  lettering.write(image, layer.finding, {30, 100}, small, Lettering::left, image.width - 60);

  const std::vector<int> regions = coloured_regions(*layer.estimate);
  if (!regions.empty())
    draw_scale(image, lettering, layer.estimate->map(regions), layer.units + " (strength)");
  draw_views(image, lettering, parts_->cortex, colour_shares(*layer.estimate));
  const bool has_outline = std::ranges::contains(parts_->cortex.outline, 1);
  const std::string key = std::string(has_outline ? "Blue line: resection. " : "") +
                          (parts_->cortex.contacts.empty() ? "" : "Blue dots: contacts.");
  lettering.write(image, key, {30, signals_top - 61}, small, Lettering::left, 600);

  const ScalpMap& map = parts_->maps.front();
  const Matrix values = map.scale * segment.data(map.rows, Eigen::indexing::all);
  draw_traces(image, lettering, values, map, segment, parts_->rate);
  const Index peak = std::clamp<Index>(std::lround((segment.peak_time - segment.onset) * parts_->rate), 0,
                                       values.cols() - 1);
  draw_scalp(image, lettering, values.col(peak), map, segment.peak_time);
  return image;
}

}  // namespace candle
