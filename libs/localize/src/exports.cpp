#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/core/threads.hpp"
#include "candle/formats/source_writers.hpp"
#include "result.hpp"

namespace candle {
namespace {

constexpr size_t stc_bytes = 48'000'000;  // for all the .stc files of a result

struct Hemisphere {
  Hemisphere(const Head& head, bool left) : is_left(left), prefix(left ? "lh" : "rh") {
    const Mesh& both = head.cortex.mesh;
    const int first = left ? 0 : head.cortex.left_vertices;
    const int end = left ? head.cortex.left_vertices : static_cast<int>(both.vertices.size());
    mesh.vertices.assign(both.vertices.begin() + first, both.vertices.begin() + end);
    for (const Triangle& corners : both.triangles)
      if (corners[0] >= first && corners[0] < end)
        mesh.triangles.push_back({corners[0] - first, corners[1] - first, corners[2] - first});
    vertex_region = std::span(head.atlas.vertex_region).subspan(first, end - first);
  }

  [[nodiscard]] std::vector<float> on_vertices(const Vector& values) const {
    std::vector<float> spread;
    spread.reserve(vertex_region.size());
    for (const int region : vertex_region) spread.push_back(region == no_region ? 0 : values[region]);
    return spread;
  }

  /// Every `stride`th vertex, and at least one of each region.
  [[nodiscard]] std::vector<int> thinned(Index stride, Index regions) const {
    std::vector<bool> seen(regions + 1);
    std::vector<int> vertices;
    for (int vertex = 0; vertex < std::ssize(vertex_region); ++vertex) {
      if (vertex % stride == 0 || !seen[vertex_region[vertex] + 1]) vertices.push_back(vertex);
      seen[vertex_region[vertex] + 1] = true;
    }
    return vertices;
  }

  bool is_left;
  std::string prefix;
  Mesh mesh;
  std::span<const int> vertex_region;
};

struct Exporter {
  [[nodiscard]] bool wants(const char* output) const { return std::ranges::contains(outputs, output); }

  /// Thinned files also get a vertex of each region, so those are counted first.
  [[nodiscard]] Index stc_stride(const Matrix& activity) const {
    const auto room = static_cast<Index>(stc_bytes / (sizeof(float) * activity.cols() * sets));
    const Index vertices = std::ssize(result.head.atlas.vertex_region);
    return vertices <= room ? 1 : divide_up(vertices, std::max<Index>(1, room - activity.rows()));
  }

  void write_surface_files(const Hemisphere& side, const std::string& stem,
                           const ShownSegment& segment) const {
    const Estimate& estimate = *segment.layers.front().estimate;
    if (wants("stc")) {
      write_stc(folder / fmt::format("{}-{}.stc", stem, side.prefix),
                side.thinned(stc_stride(estimate.activity), estimate.map.size()), side.vertex_region,
                estimate.activity, segment.onset, 1 / result.plan.rate);
    }
    Vector active = Vector::Zero(estimate.map.size());
    active(estimate.active).setOnes();
    std::vector<VertexValues> arrays = {{"strength, " + result.units, side.on_vertices(estimate.map)},
                                        {"active", side.on_vertices(active)}};
    if (estimate.probability) arrays.push_back({"probability", side.on_vertices(*estimate.probability)});
    if (result.plan.kind != RecordingKind::averages && result.plan.segments.size() > 1)
      arrays.push_back(
          {"strength over all segments, " + result.units, side.on_vertices(result.solution->mean_map)});
    if (wants("gifti"))
      write_gifti_values(folder / fmt::format("{}.{}.func.gii", stem, side.prefix), side.is_left, arrays);

    std::vector<int> vertices;
    for (int vertex = 0; vertex < std::ssize(side.vertex_region); ++vertex)
      if (arrays[1].values[vertex] > 0) vertices.push_back(vertex);
    if (wants("label") && !vertices.empty())
      write_label(folder / fmt::format("{}-{}.label", stem, side.prefix), vertices, side.mesh.vertices,
                  arrays[0].values);
  }

  void write_map_volume(const std::string& stem, const ShownSegment& segment) const {
    const Head& head = result.head;
    if (!wants("nifti") || (!head.is_template && !head.placement.to_scanner)) return;
    const Eigen::Affine3d to_world =
        head.is_template ? Eigen::Affine3d::Identity() : head.placement.to_scanner->affine;
    write_nifti(folder / (stem + ".nii.gz"),
                paint_regions(head, segment.layers.front().estimate->map, to_world), head.is_template,
                "strength, " + result.units);
  }

  const Path& folder;
  const Result& result;
  const Names& outputs;
  size_t sets;
};

}  // namespace

void write_exports(const Path& folder, const Result& result, const SourceView* view, const Names& outputs) {
  if (outputs.empty()) return;
  // The strongest segment, and each of a few averages as well.
  std::vector<std::pair<std::string, const ShownSegment*>> sets = {{"sources", &result.shown.front().view}};
  if (result.plan.kind == RecordingKind::averages && result.shown.size() > 1 &&
      result.shown.size() == result.plan.segments.size())
    for (const Result::Shown& shown : result.shown)
      sets.emplace_back(fmt::format("segment-{}", shown.segment), &shown.view);
  const Exporter exporter{.folder = folder, .result = result, .outputs = outputs, .sets = sets.size()};
  const std::array sides = {Hemisphere(result.head, true), Hemisphere(result.head, false)};

  std::vector<std::function<void()>> tasks;
  for (const auto& set : sets) {
    // The strongest segment's figure is drawn once.
    if (exporter.wants("figure") && (sets.size() == 1 || &set != sets.data()))
      tasks.emplace_back([&] {
        const std::string png = view->figure(*set.second).png();
        if (set.second == sets.front().second) write_bytes(folder / "figure.png", png);
        if (sets.size() > 1) write_bytes(folder / (set.first + ".png"), png);
      });
    tasks.emplace_back([&] { exporter.write_map_volume(set.first, *set.second); });
    for (const Hemisphere& side : sides)
      tasks.emplace_back([&] { exporter.write_surface_files(side, set.first, *set.second); });
  }
  for (const Hemisphere& side : sides)
    if (exporter.wants("gifti"))
      tasks.emplace_back([&] {
        write_gifti_surface(folder / fmt::format("white.{}.surf.gii", side.prefix), side.is_left, side.mesh,
                            result.head.placement.to_scanner);
        write_gifti_labels(folder / fmt::format("regions.{}.label.gii", side.prefix), side.is_left,
                           result.head.atlas.names, side.vertex_region);
      });
  parallel_for(std::ssize(tasks), [&](Index task) { tasks[task](); });
}

}  // namespace candle
