#include <algorithm>
#include <functional>

#include "candle/formats/table.hpp"
#include "result.hpp"

namespace candle {
namespace {

constexpr size_t most_peaks = 5;

std::string coordinate_fields(const Point& point) {
  return fmt::format("{:.1f}\t{:.1f}\t{:.1f}", point.x() / millimetre, point.y() / millimetre,
                     point.z() / millimetre);
}

template <class To>
std::string coordinate_fields(const Point& point,
                              const std::optional<Transform<frame::Surface, To>>& transform) {
  return transform ? coordinate_fields((*transform)(point)) : "n/a\tn/a\tn/a";
}

}  // namespace

std::vector<Peak> find_peaks(const Estimate& estimate, const Neighbours& neighbours, double onset,
                             double rate) {
  std::vector<Peak> peaks;
  for (const int region : estimate.active) {
    if (std::ranges::any_of(neighbours[region],
                            [&](int other) { return estimate.map[other] > estimate.map[region]; }))
      continue;
    Index sample = 0;
    estimate.activity.row(region).cwiseAbs().maxCoeff(&sample);
    peaks.push_back({.region = region,
                     .time = onset + static_cast<double>(sample) / rate,
                     .strength = estimate.map[region]});
  }
  std::ranges::stable_sort(peaks, std::greater(), &Peak::strength);
  peaks.resize(std::min(peaks.size(), most_peaks));
  return peaks;
}

Names region_hemispheres(const Head& head) {
  Names hemispheres(head.atlas.names.size());
  for (int vertex = 0; const int region : head.atlas.vertex_region) {
    if (region != no_region) hemispheres[region] = vertex < head.cortex.left_vertices ? "left" : "right";
    ++vertex;
  }
  return hemispheres;
}

std::string peaks_table(const Result& result) {
  const Head& head = result.head;
  const Names hemispheres = region_hemispheres(head);
  std::string table = "segment\trank\tregion\tname\themisphere";
  for (const char* frame : {"surface", "scanner", "mni"})
    table += fmt::format("\t{0}_x_mm\t{0}_y_mm\t{0}_z_mm", frame);
  table += "\ttime_s\tstrength\tstrength_units\tprobability\n";
  for (size_t segment = 0; segment < result.peaks.size(); ++segment) {
    const auto& probability = result.estimates[segment].probability;
    for (int rank = 1; const Peak& peak : result.peaks[segment]) {
      const Point& position = head.regions.position[peak.region];
      table +=
          fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{:.3f}\t{:.6g}\t{}\t{}\n", segment, rank++,
                      peak.region, spreadsheet_text(head.atlas.names[peak.region]), hemispheres[peak.region],
                      coordinate_fields(position), coordinate_fields(position, head.placement.to_scanner),
                      coordinate_fields(position, head.placement.to_mni), peak.time, peak.strength,
                      result.units, probability ? fmt::format("{:.3f}", (*probability)[peak.region]) : "n/a");
    }
  }
  return table;
}

}  // namespace candle
