#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "view_parts.hpp"

namespace candle {
namespace {

constexpr double most_vertices = 40'000;

/// Vertices that lie more than `radius` edges apart, ascending.
std::vector<int> spread_seeds(const Neighbours& neighbours, int radius) {
  std::vector<int> seeds;
  std::vector<int> covered_by(neighbours.size(), -1);
  std::vector<std::pair<int, int>> queue;
  for (int vertex = 0; vertex < std::ssize(neighbours); ++vertex) {
    if (covered_by[vertex] >= 0) continue;
    seeds.push_back(covered_by[vertex] = vertex);
    queue.assign(1, {vertex, 0});
    for (size_t next = 0; next < queue.size() && queue[next].second < radius; ++next)
      for (const int other : neighbours[queue[next].first])
        if (std::exchange(covered_by[other], vertex) != vertex)
          queue.emplace_back(other, queue[next].second + 1);
  }
  return seeds;
}

/// For each vertex, the place among `seeds` of the one that is the fewest edges away.
std::vector<int> nearest_seeds(const Neighbours& neighbours, std::vector<int> seeds) {
  std::vector<int> cell(neighbours.size(), -1);
  for (int place = 0; const int seed : seeds) cell[seed] = place++;
  for (size_t next = 0; next < seeds.size(); ++next)
    for (const int other : neighbours[seeds[next]])
      if (cell[other] < 0) {
        cell[other] = cell[seeds[next]];
        seeds.push_back(other);
      }
  return cell;
}

Points relaxed(Points points, const Neighbours& neighbours, int rounds) {
  Points next = points;
  for (int round = 0; round < rounds; ++round) {
    for (size_t vertex = 0; vertex < points.size(); ++vertex) {
      Point sum = points[vertex];
      for (const int other : neighbours[vertex]) sum += points[other];
      next[vertex] = sum / static_cast<double>(neighbours[vertex].size() + 1);
    }
    std::swap(points, next);
  }
  return points;
}

/// Smoothing shrinks a hemisphere; this stretches it to its old box.
void restore_size(std::span<Point> smooth, std::span<const Point> original) {
  Eigen::AlignedBox3d from;
  Eigen::AlignedBox3d to;
  for (const Point& point : smooth) from.extend(point);
  for (const Point& point : original) to.extend(point);
  for (Point& point : smooth)
    point = to.center() +
            (point - from.center()).cwiseProduct(to.sizes().cwiseQuotient(from.sizes().cwiseMax(1e-6)));
}

}  // namespace

DisplayCortex::DisplayCortex(const Head& head, const Overlay& overlay) : contacts(overlay.contacts) {
  const Mesh& full = head.cortex.mesh;
  Neighbours full_neighbours = vertex_neighbours(full);
  const int radius = static_cast<int>(std::sqrt(static_cast<double>(full.vertices.size()) / most_vertices));
  const std::vector<int> seeds = spread_seeds(full_neighbours, radius);
  const std::vector<int> cell = nearest_seeds(full_neighbours, seeds);
  for (const int seed : seeds) {
    mesh.vertices.push_back(full.vertices[seed]);
    region.push_back(head.atlas.vertex_region[seed]);
  }
  for (const Triangle& corners : full.triangles)
    if (const Triangle kept = {cell[corners[0]], cell[corners[1]], cell[corners[2]]};
        kept[0] != kept[1] && kept[1] != kept[2] && kept[0] != kept[2])
      mesh.triangles.push_back(kept);
  const auto left_vertices = std::ranges::lower_bound(seeds, head.cortex.left_vertices) - seeds.begin();
  left_triangles = std::ranges::stable_partition(
                       mesh.triangles, [&](const Triangle& corners) { return corners[0] < left_vertices; })
                       .begin() -
                   mesh.triangles.begin();

  const Neighbours neighbours = radius == 0 ? std::move(full_neighbours) : vertex_neighbours(mesh);
  const int rounds =
      1 + static_cast<int>(seeds.size()) / 2000;  // so as to smooth over the same distance on any mesh
  const Mesh smooth{.vertices = relaxed(mesh.vertices, neighbours, rounds), .triangles = mesh.triangles};
  const Points normals = vertex_normals(smooth);
  for (size_t vertex = 0; vertex < seeds.size(); ++vertex) {
    const double height = (mesh.vertices[vertex] - smooth.vertices[vertex]).dot(normals[vertex]) / millimetre;
    grey.push_back(region[vertex] == no_region ? 0.62F : static_cast<float>(0.8 + 0.12 * std::tanh(height)));
  }
  inflated = relaxed(smooth.vertices, neighbours, 4 * rounds);
  restore_size(std::span(inflated).first(left_vertices), std::span(mesh.vertices).first(left_vertices));
  restore_size(std::span(inflated).subspan(left_vertices), std::span(mesh.vertices).subspan(left_vertices));

  std::vector<bool> resected(seeds.size());
  for (const int vertex : overlay.resection) resected[cell[vertex]] = true;
  for (size_t vertex = 0; vertex < seeds.size(); ++vertex)
    outline.push_back(resected[vertex] && std::ranges::any_of(neighbours[vertex],
                                                              [&](int other) { return !resected[other]; })
                          ? 1
                          : 0);
}

int DisplayCortex::middle_of(int wanted, const Head& head) const {
  std::vector<int> vertices(region.size());
  std::ranges::iota(vertices, 0);
  return std::ranges::min(vertices, {}, [&](int vertex) {
    return (mesh.vertices[vertex] - head.regions.position[wanted]).norm() +
           (region[vertex] == wanted ? 0 : 1);
  });
}

}  // namespace candle
