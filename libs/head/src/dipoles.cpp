#include "candle/head/dipoles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "candle/core/threads.hpp"
#include "candle/geometry/surface_search.hpp"

namespace candle {
namespace {

/// Returns how far each dipole moved.
std::vector<double> keep_inside(Source& source, const SurfaceSearch& inner_skull) {
  std::vector<double> moves;
  // A dipole found deep inside vouches for all that lie within its spare depth.
  std::vector<std::pair<Eigen::Vector3f, float>> safe_balls;
  for (Dipole& dipole : source) {
    const auto vouches = [&](const auto& ball) {
      return (dipole.position - ball.first).squaredNorm() < ball.second * ball.second;
    };
    if (std::ranges::any_of(std::views::reverse(safe_balls), vouches)) continue;
    const Point position = dipole.position.cast<double>();
    const SurfacePoint closest = inner_skull.closest(position);
    if (const double spare = -closest.height - least_dipole_depth; spare >= 0) {
      safe_balls.emplace_back(dipole.position, spare);
    } else {
      dipole.position = (closest.position - least_dipole_depth * closest.normal).cast<float>();
      moves.push_back(-spare);
    }
  }
  return moves;
}

}  // namespace

std::vector<Source> cortical_sources(const Mesh& cortex, const Atlas& atlas, const Regions& regions,
                                     const Mesh& inner_skull, Names& notes) {
  Points normals;
  std::vector<double> areas;
  parallel_for(2, [&](Index task) {
    if (task == 0) normals = vertex_normals(cortex);
    if (task == 1) areas = vertex_areas(cortex);
  });
  std::vector<Source> sources(atlas.names.size());
  for (size_t vertex = 0; vertex < areas.size(); ++vertex)
    if (const int region = atlas.vertex_region[vertex]; region != no_region && areas[vertex] > 0)
      sources[region].push_back(
          {.position = cortex.vertices[vertex].cast<float>(),
           .moment = (areas[vertex] / regions.area[region] * normals[vertex]).cast<float>()});

  const SurfaceSearch search(inner_skull);
  std::vector<std::vector<double>> moves(sources.size());
  parallel_for(std::ssize(sources),
               [&](Index region) { moves[region] = keep_inside(sources[region], search); });
  size_t moved = 0;
  double farthest = 0;
  for (const auto& distances : moves) {
    moved += distances.size();
    for (const double distance : distances) farthest = std::max(farthest, distance);
  }
  if (moved > 0)
    notes.push_back(
        fmt::format("Moved {} cortex vertices by up to {:.1f} mm to lie {} mm inside the inner skull.", moved,
                    farthest / millimetre, least_dipole_depth / millimetre));
  return sources;
}

}  // namespace candle
