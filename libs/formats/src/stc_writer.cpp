#include <algorithm>
#include <flat_set>
#include <fstream>
#include <ranges>

#include "byte_reader.hpp"
#include "candle/formats/source_writers.hpp"

namespace candle {

void write_stc(const Path& file, const std::vector<int>& vertices, std::span<const int> vertex_region,
               const Matrix& activity, double start, double step) {
  std::string header;
  append_big_endian(header, static_cast<float>(1e3 * start));
  append_big_endian(header, static_cast<float>(1e3 * step));
  append_big_endian(header, static_cast<int>(vertices.size()));
  for (const int vertex : vertices) append_big_endian(header, vertex);
  append_big_endian(header, static_cast<int>(activity.cols()));
  std::ofstream stream(file, std::ios::binary);
  stream << header;

  // A few samples at a time, which share each region's line of the cache.
  constexpr Index block = 16;
  using Words = Eigen::Array<std::uint32_t, Eigen::Dynamic, Eigen::Dynamic>;
  Words of_region = Words::Zero(activity.rows() + 1, block);  // the first row is for no region
  Words frames(vertices.size(), block);
  std::vector<int> rows;
  rows.reserve(vertices.size());
  for (const int vertex : vertices) rows.push_back(vertex_region[vertex] + 1);
  const auto used =
      std::flat_set<int>(std::from_range, rows | std::views::filter([](int row) { return row > 0; }));
  for (Index first = 0; first < activity.cols(); first += block) {
    const Index count = std::min(block, activity.cols() - first);
    for (const int row : used) {
      const float* samples = activity.row(row - 1).data() + first;
      // The processor cannot follow so many streams by itself.
      __builtin_prefetch(samples + std::min(2 * block, activity.cols() - first));
      for (Index t = 0; t < count; ++t)
        of_region(row, t) = std::byteswap(std::bit_cast<std::uint32_t>(samples[t]));
    }
    for (Index t = 0; t < count; ++t) frames.col(t) = of_region.col(t)(rows);
    stream.write(reinterpret_cast<const char*>(frames.data()), frames.rows() * count * 4);
  }
  stream.close();
  if (!stream) throw std::runtime_error(file.string() + ": cannot be written");
}

}  // namespace candle
