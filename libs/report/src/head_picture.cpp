#include "candle/report/head_picture.hpp"

#include <algorithm>
#include <array>

#include "candle/core/threads.hpp"
#include "lettering.hpp"
#include "raster.hpp"

namespace candle {
namespace {

constexpr int panel = 320;  // pixels a side
constexpr int columns = 4;
constexpr int legend_height = 28;
constexpr int text_size = 14;

const Colour white = Colour::Ones();
const Colour black = Colour::Zero();
const Colour electrode_colour(0.85F, 0.1F, 0.1F);
const Colour coil_colour(0.2F, 0.45F, 1);

struct Outline {
  const char* name;
  const Mesh* mesh;
  Pen pen;
};

/// What all panels share, so that they show the head at one size.
struct Framing {
  explicit Framing(const Eigen::AlignedBox3d& around)
      : box(around), scale(0.86 * panel / box.sizes().maxCoeff()) {}

  Eigen::AlignedBox3d box;
  double scale;
};

struct View {
  Point eye;
  Point up;
};

const View from_left{-Point::UnitX(), Point::UnitZ()};
const View from_right{Point::UnitX(), Point::UnitZ()};
const View from_front{Point::UnitY(), Point::UnitZ()};
const View from_behind{-Point::UnitY(), Point::UnitZ()};
const View from_above{Point::UnitZ(), Point::UnitY()};

void write_on_halo(Image& image, std::string_view text, const Pixel& middle, const Colour& colour) {
  thread_local Lettering lettering;
  const Pixel foot = middle + Pixel(0, 0.4 * text_size);
  lettering.ink = colour.isZero() ? white : black;
  for (const Pixel& shift : {Pixel(-1, -1), Pixel(1, -1), Pixel(-1, 1), Pixel(1, 1)})
    lettering.write(image, text, foot + shift, text_size);
  lettering.ink = colour;
  lettering.write(image, text, foot, text_size);
}

/// The caption, at each side the anatomical direction that lies there, and a rule before the next panel.
void annotate(Image& image, const View& view, std::string_view caption, const Colour& ink) {
  const Point right = view.up.cross(view.eye);
  const auto letter = [](const Point& side) {
    return side.x() > 0 ? "R" : side.x() < 0 ? "L" : side.y() > 0 ? "A" : "P";
  };
  write_on_halo(image, letter(-right), {10, panel / 2}, ink);
  write_on_halo(image, letter(right), {panel - 11, panel / 2}, ink);
  write_on_halo(image, caption, {panel / 2, 11}, ink);
  Pen{Colour::Constant(0.5F), 1}.line(image, {panel - 1, 0}, {panel - 1, panel - 1});
}

/// The values shown as black and as white. Fat may saturate, so that the brain is not too dark.
std::pair<float, float> grey_range(const Volume& t1) {
  const std::vector<float> values = t1.sorted_sample();
  const float darkest = values[values.size() / 100];
  const auto lit = std::ranges::upper_bound(values, darkest);
  return {darkest, lit == values.end() ? darkest + 1 : lit[(values.end() - lit) * 98 / 100]};
}

void paint_slice(Image& image, const Volume& t1, const Eigen::Affine3d& to_pixels,
                 std::pair<float, float> range) {
  const Eigen::Affine3d to_voxels = (to_pixels * t1.to_world).inverse();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const Point voxel = to_voxels * Point(x, y, 0);
      if (!t1.holds(voxel)) continue;
      image.set(x, y, Colour::Constant((t1.interpolate(voxel) - range.first) / (range.second - range.first)));
    }
  }
}

/// Where a mesh crosses the plane of depth 0.
void trace(Image& image, const Outline& outline, const Eigen::Affine3d& to_pixels) {
  const Points& vertices = outline.mesh->vertices;
  const Eigen::Array<bool, 1, Eigen::Dynamic> in_front =
      to_pixels.linear().row(2).lazyProduct(as_columns(vertices)).array() > -to_pixels.translation().z();
  const auto crossing = [&](int a, int b) -> Pixel {
    const Point from = to_pixels * vertices[a];
    const Point to = to_pixels * vertices[b];
    return (from + from.z() / (from.z() - to.z()) * (to - from)).head<2>();
  };
  for (const auto& [a, b, c] : outline.mesh->triangles) {
    if (in_front[a] == in_front[b] && in_front[b] == in_front[c]) continue;
    const auto [alone, second, third] = in_front[b] == in_front[c]   ? Triangle{a, b, c}
                                        : in_front[a] == in_front[c] ? Triangle{b, c, a}
                                                                     : Triangle{c, a, b};
    outline.pen.line(image, crossing(alone, second), crossing(alone, third));
  }
}

/// The landmarks of the 10-20 system where the cap has them, else a dozen electrodes spread over the list.
std::vector<bool> worth_naming(const Names& names) {
  const Names landmarks = {"fpz", "fz", "cz", "pz", "oz", "f7", "f8", "c3",
                           "c4",  "t7", "t8", "t3", "t4", "o1", "o2"};
  std::vector<bool> named;
  for (const std::string& name : names)
    named.push_back(std::ranges::contains(landmarks, lower_case(name.substr(0, name.find('.')))));
  if (std::ranges::count(named, true) < 3)
    for (size_t i = 0; i < names.size(); i += divide_up(std::ssize(names), 12)) named[i] = true;
  return named;
}

Image draw_scalp(const Mesh& scalp, const Points& electrodes, const Names& names, const Points& coils,
                 const Framing& framing, const View& view) {
  Scene scene(panel, panel, framing.box, view.eye, view.up, framing.scale);
  scene.draw(scalp.vertices, vertex_normals(scalp), scalp.triangles,
             std::vector(scalp.vertices.size(), Colour(0.93F, 0.82F, 0.72F)));
  Image image = scene.image();
  const Point centre = centroid(scalp.vertices);
  const auto facing = [&](const Point& place) { return (place - centre).normalized().dot(view.eye); };
  const auto pixel = [&](const Point& place) -> Pixel { return (scene.to_pixels() * place).head<2>(); };
  constexpr double rim = -0.1;  // a little past the outline, where a cap's midline lies
  // The near half is drawn even where the scalp would hide it, so that a sunken sensor is not overlooked.
  for (const Point& coil : coils)
    if (facing(coil) > rim) Pen{coil_colour, 4}.dot(image, pixel(coil));
  for (const Point& electrode : electrodes)
    if (facing(electrode) > rim) Pen{electrode_colour, 5.5}.dot(image, pixel(electrode));
  const std::vector<bool> named = worth_naming(names);
  for (size_t i = 0; i < std::min(electrodes.size(), names.size()); ++i) {
    if (!named[i] || facing(electrodes[i]) <= rim) continue;
    Pen{black, 6.5}.dot(image, pixel(electrodes[i]));
    if (facing(electrodes[i]) > 0.25)
      write_on_halo(image, names[i], pixel(electrodes[i]) - Pixel(0, 11), black);
  }
  return image;
}

void draw_legend(Image& image, const std::vector<std::pair<const char*, Colour>>& entries) {
  const int top = image.height - legend_height;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Pixel middle((static_cast<double>(i) + 0.5) * image.width / std::ssize(entries),
                       top + legend_height / 2.0);
    write_on_halo(image, entries[i].first, middle, entries[i].second);
  }
}

}  // namespace

Image draw_head_check(const Shells& shells, const Mesh& cortex, const Volume* t1, const Points& electrodes,
                      const Names& electrode_names, const Points& meg_coils) {
  const std::array<Outline, 4> outlines = {
      {{"Cortex", &cortex, {Colour(0.25F, 0.75F, 1), 0.8}},
       {"Inner skull", &shells.inner_skull, {Colour(1, 0.35F, 0.8F), 1.1}},
       {"Outer skull", &shells.outer_skull, {Colour(1, 0.85F, 0.1F), 1.1}},
       {"Scalp", &shells.scalp, {Colour(0.2F, 0.95F, 0.4F), 1.1}}}};
  // Each plane is given by how far towards the eye it lies, in widths of the inner skull.
  const std::array<std::pair<View, double>, 8> slices = {{{from_left, 0.25},
                                                          {from_left, 0.04},
                                                          {from_left, -0.25},
                                                          {from_above, 0.2},
                                                          {from_behind, 0.25},
                                                          {from_behind, 0},
                                                          {from_behind, -0.25},
                                                          {from_above, -0.1}}};
  const std::array<std::pair<View, const char*>, columns> sides = {{{from_left, "From the left"},
                                                                    {from_front, "From the front"},
                                                                    {from_right, "From the right"},
                                                                    {from_above, "From above"}}};

  const Eigen::AlignedBox3d skull = bounding_box(shells.inner_skull.vertices);
  const Framing head(bounding_box(shells.scalp.vertices));
  const Framing with_sensors(head.box.merged(bounding_box(electrodes)).merged(bounding_box(meg_coils)));
  const auto range = t1 != nullptr ? grey_range(*t1) : std::pair(0.0F, 1.0F);

  const auto slice_panel = [&](const View& view, double shift) {
    const Point through = skull.center() + shift * skull.sizes().cwiseProduct(view.eye);
    Eigen::Affine3d to_pixels = parallel_projection(panel, panel, head.box, view.eye, view.up, head.scale);
    to_pixels.translation().z() -= (to_pixels * through).z();
    Image image(panel, panel, 0);
    if (t1 != nullptr) paint_slice(image, *t1, to_pixels, range);
    for (const Outline& outline : outlines) trace(image, outline, to_pixels);
    int axis = 0;
    view.eye.cwiseAbs().maxCoeff(&axis);
    annotate(image, view, fmt::format("{} = {} mm", "xyz"[axis], std::lround(through[axis] / millimetre)),
             white);
    return image;
  };
  const auto scalp_panel = [&](const View& view, const char* caption) {
    Image image = draw_scalp(shells.scalp, electrodes, electrode_names, meg_coils, with_sensors, view);
    annotate(image, view, caption, black);
    return image;
  };

  constexpr int panels = slices.size() + sides.size();
  Image picture(columns * panel, panels / columns * panel + legend_height, 0);
  parallel_for(panels, [&](std::ptrdiff_t index) {
    const Image image = index < std::ssize(slices) ? std::apply(slice_panel, slices[index])
                                                   : std::apply(scalp_panel, sides[index - slices.size()]);
    picture.paste(image, index % columns * panel, index / columns * panel);
  });
  std::vector<std::pair<const char*, Colour>> legend;
  for (const Outline& outline : outlines) legend.emplace_back(outline.name, outline.pen.colour);
  if (!electrodes.empty()) legend.emplace_back("Electrodes", electrode_colour);
  if (!meg_coils.empty()) legend.emplace_back("MEG coils", coil_colour);
  draw_legend(picture, legend);
  return picture;
}

}  // namespace candle
