#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "candle/geometry/atlas.hpp"
#include "candle/geometry/point_search.hpp"

// Models are tied to the atlas that this makes. It uses only the four operations and square roots, which
// every machine rounds alike, and a test pins its result.

namespace candle {
namespace {

/// A first division: cut across the widest direction, so that each part's area suits its number of patches.
void bisect(const Points& sphere, const std::vector<double>& areas, std::span<int> vertices, int first_patch,
            int count, std::vector<int>& patch_of) {
  if (count == 1) {
    for (const int vertex : vertices) patch_of[vertex] = first_patch;
    return;
  }
  Eigen::AlignedBox3d box;
  double total = 0;
  for (const int vertex : vertices) {
    box.extend(sphere[vertex]);
    total += areas[vertex];
  }
  int axis = 0;
  box.sizes().maxCoeff(&axis);
  std::ranges::sort(vertices, {}, [&](int vertex) { return std::pair(sphere[vertex][axis], vertex); });

  const int half = count / 2;
  size_t cut = 0;
  for (double area = 0; area + areas[vertices[cut]] / 2 < total * half / count; ++cut)
    area += areas[vertices[cut]];
  bisect(sphere, areas, vertices.first(cut), first_patch, half, patch_of);
  bisect(sphere, areas, vertices.subspan(cut), first_patch + half, count - half, patch_of);
}

}  // namespace

std::vector<int> equal_area_patches(const Points& sphere, const std::vector<double>& areas, int count) {
  std::vector<int> vertices;
  for (int vertex = 0; vertex < std::ssize(sphere); ++vertex)
    if (areas[vertex] > 0) vertices.push_back(vertex);
  std::vector<int> patch_of(sphere.size(), no_region);
  bisect(sphere, areas, vertices, 0, count, patch_of);

  // Lloyd's iteration on a power diagram rounds the patches, while each one's price holds its area to the
  // mean.
  constexpr int rounds = 150;
  constexpr int candidates = 8;
  const double mean_area = std::ranges::fold_left(areas, 0.0, std::plus()) / count;
  const double squared_radius = 4.0 / count;
  std::vector<double> price(count);
  for (int round = 0; round < rounds; ++round) {
    Points centres(count, Point::Zero());
    std::vector<double> area(count);
    for (const int vertex : vertices) {
      centres[patch_of[vertex]] += areas[vertex] * sphere[vertex];
      area[patch_of[vertex]] += areas[vertex];
    }
    const double step = 0.5 * squared_radius * (rounds - round) / rounds;
    for (int patch = 0; patch < count; ++patch) {
      centres[patch].normalize();
      price[patch] += step * (area[patch] / mean_area - 1);
    }
    const PointSearch search(centres);
    for (const int vertex : vertices)
      patch_of[vertex] = std::ranges::min(search.nearest(sphere[vertex], candidates), {}, [&](int patch) {
        return (centres[patch] - sphere[vertex]).squaredNorm() + price[patch];
      });
  }
  return patch_of;
}

}  // namespace candle
