#include <algorithm>
#include <fstream>

#include "candle/formats/table.hpp"
#include "result.hpp"

namespace candle {
namespace {

std::string coordinate_fields(const Point& point) {
  return fmt::format("{:.1f}\t{:.1f}\t{:.1f}", point.x() / millimetre, point.y() / millimetre,
                     point.z() / millimetre);
}

template <class To>
std::string coordinate_fields(const Point& point,
                              const std::optional<Transform<frame::Surface, To>>& transform) {
  return transform ? coordinate_fields((*transform)(point)) : "n/a\tn/a\tn/a";
}

std::string text_field(const std::string& text) { return text.empty() ? "n/a" : spreadsheet_text(text); }

}  // namespace

void write_peaks(const Path& file, const Result& result) {
  const Head& head = result.head;
  std::ofstream table(file, std::ios::binary);
  table << "segment\trank\tregion\tname\themisphere";
  for (const char* frame : {"surface", "scanner", "mni"})
    table << fmt::format("\t{0}_x_mm\t{0}_y_mm\t{0}_z_mm", frame);
  table << "\ttime_s\tstrength\tstrength_units\tprobability\tactive\tanatomy\tlabel\tevent_s\n";
  for (int segment = 0; segment < std::ssize(result.solution->peaks); ++segment) {
    const Excerpt& excerpt = result.excerpt_of(segment);
    for (int rank = 1; const Peak& peak : result.solution->peaks[segment]) {
      const Point& position = head.regions.position[peak.region];
      table << fmt::format(
          "{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{:.4f}\t{:.6g}\t{}\t{}\t{:d}\t{}\t{}\t{}\n", segment, rank++,
          peak.region, spreadsheet_text(head.atlas.names[peak.region]), result.hemispheres[peak.region],
          coordinate_fields(position), coordinate_fields(position, head.placement.to_scanner),
          coordinate_fields(position, head.placement.to_mni), peak.time, peak.strength, result.units,
          peak.probability ? fmt::format("{:.3f}", *peak.probability) : "n/a", peak.is_active,
          text_field(result.anatomy.names[peak.region]), text_field(excerpt.label),
          excerpt.event_time ? fmt::format("{:.4f}", *excerpt.event_time) : "n/a");
    }
  }
  table.close();
  if (!table) throw std::runtime_error(file.string() + ": cannot be written");
}

}  // namespace candle
