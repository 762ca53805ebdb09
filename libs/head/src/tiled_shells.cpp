#include "tiled_shells.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "candle/core/threads.hpp"

namespace candle {
namespace {

void sort_into_tiles(const Points& points, std::span<int> order) {
  const Index tiles = divide_up(std::ssize(order), tile_size);
  if (tiles <= 1) return;
  Eigen::AlignedBox3d box;
  for (const int vertex : order) box.extend(points[vertex]);
  int axis = 0;
  box.sizes().maxCoeff(&axis);
  std::ranges::sort(order, {}, [&](int vertex) { return std::pair(points[vertex][axis], vertex); });
  sort_into_tiles(points, order.first(tiles / 2 * tile_size));
  sort_into_tiles(points, order.subspan(tiles / 2 * tile_size));
}

}  // namespace

TiledShell::TiledShell(const Mesh& original, double inside_conductivity, double outside_conductivity)
    : jump(inside_conductivity - outside_conductivity), sum(inside_conductivity + outside_conductivity) {
  const Index count = std::ssize(original.vertices);
  std::vector<int> order(count);
  std::ranges::iota(order, 0);
  sort_into_tiles(original.vertices, order);
  mesh = reordered(original, order);
  std::ranges::sort(mesh.triangles, {},
                    [](const Triangle& triangle) { return std::pair(std::ranges::min(triangle), triangle); });

  coordinates.resize(3, divide_up(count, tile_size) * tile_size);
  for (Index i = 0; i < coordinates.cols(); ++i)
    coordinates.col(i) = mesh.vertices[std::min(i, count - 1)].cast<float>();
}

std::vector<Index> unknown_offsets(const TiledShells& shells) {
  std::vector<Index> offsets = {0};
  for (const TiledShell& shell : shells) offsets.push_back(offsets.back() + shell.padded_size());
  return offsets;
}

}  // namespace candle
