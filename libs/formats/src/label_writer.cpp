#include "candle/core/files.hpp"
#include "candle/formats/source_writers.hpp"

namespace candle {

void write_label(const Path& file, const std::vector<int>& vertices, const Points& surface,
                 const std::vector<float>& values) {
  std::string text = fmt::format("#!ascii label, from candle vox2ras=TkReg\n{}\n", vertices.size());
  for (const int vertex : vertices) {
    const Point at = surface[vertex] / millimetre;
    text += fmt::format("{} {:.3f} {:.3f} {:.3f} {:.6g}\n", vertex, at.x(), at.y(), at.z(), values[vertex]);
  }
  write_bytes(file, text);
}

}  // namespace candle
