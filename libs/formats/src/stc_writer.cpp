#include <algorithm>
#include <fstream>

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

  std::vector<std::uint32_t> of_region(activity.rows() + 1);  // the first is for no region
  std::vector<std::uint32_t> frame(vertices.size());
  for (Index t = 0; t < activity.cols(); ++t) {
    for (Index region = 0; region < activity.rows(); ++region)
      of_region[region + 1] = __builtin_bswap32(std::bit_cast<std::uint32_t>(activity(region, t)));
    std::ranges::transform(vertices, frame.begin(),
                           [&](int vertex) { return of_region[vertex_region[vertex] + 1]; });
    stream.write(reinterpret_cast<const char*>(frame.data()), std::ssize(frame) * 4);
  }
  stream.close();
  if (!stream) throw std::runtime_error(file.string() + ": cannot be written");
}

}  // namespace candle
