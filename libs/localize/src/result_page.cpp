#include "candle/report/page.hpp"
#include "result.hpp"

namespace candle {
namespace {

constexpr size_t listed_segments = 10;

/// The peaks of the strongest segment, then the first peak of each next strongest.
std::vector<Names> peak_rows(const Result& result) {
  const Head& head = result.head;
  const Names hemispheres = region_hemispheres(head);
  std::vector<Names> rows = {{"Window from", "Region", "Hemisphere",
                              head.placement.to_mni ? "MNI x, y, z (mm)" : "Surface x, y, z (mm)",
                              "Largest at", "Strength"}};
  for (size_t place = 0; place < std::min(listed_segments, result.by_strength.size()); ++place) {
    const int segment = result.by_strength[place];
    for (const Peak& peak : result.peaks[segment]) {
      const Point at = head.placement.to_mni.value_or(Transform<frame::Surface, frame::Mni>())(
                           head.regions.position[peak.region]) /
                       millimetre;
      rows.push_back({fmt::format("{:.2f} s", result.segments[segment].onset), head.atlas.names[peak.region],
                      hemispheres[peak.region], fmt::format("{:.0f}, {:.0f}, {:.0f}", at.x(), at.y(), at.z()),
                      fmt::format("{:.3f} s", peak.time), fmt::format("{:.3g}", peak.strength)});
      if (place > 0) break;
    }
  }
  return rows;
}

std::string methods_paragraph(const Result& result) {
  const Preprocessing& steps = result.preprocessing;
  return fmt::format(
      "{} EEG channels were filtered from {} to {} Hz (fourth-order Butterworth, forward and backward), "
      "brought to {} Hz, set to the "
      "average reference and cut into windows of {} s. The lead field of {} cortical regions came from a "
      "three-layer boundary-element "
      "model of {}. Activity was estimated with {}. A region's strength is its RMS over the window, and the "
      "regions above Otsu's "
      "threshold are shown. That rule always marks some regions, even in a window without a focal source. "
      "Software: candle {}.",
      result.head.sensors.names.size(), steps.band.low, steps.band.high, steps.output_rate, steps.window,
      result.head.atlas.names.size(),
      result.head.is_template ? "the fsaverage template" : "the subject's own head", result.method,
      CANDLE_VERSION);
}

}  // namespace

std::string result_page(const Result& result, const Solver* comparison) {
  const int strongest = result.by_strength.front();
  const Segment& segment = result.segments[strongest];
  const Estimate& estimate = result.estimates[strongest];
  Page page(result.recording.filename().string(),
            fmt::format("{} on {}. For research; not for diagnosis.", result.method,
                        result.head.is_template ? "a template head, not this person's own"
                                                : "the head of " + result.head.subject));
  if (result.segments.size() > 1)
    page.add_paragraph(
        fmt::format("The pictures show the strongest of {} windows, from {:.2f} s. peaks.tsv and sources.h5 "
                    "hold all of them.",
                    result.segments.size(), segment.onset));
  page.add_heading(result.method);
  page.add_cortex(result.head, estimate.map, estimate.active, result.units);
  page.add_heading("Peaks");
  page.add_table(peak_rows(result));
  if (comparison != nullptr) {
    const Estimate other = comparison->apply(segment.eeg);
    page.add_heading(comparison->name() + ", for comparison");
    page.add_cortex(result.head, other.map, other.active, comparison->units());
  }
  page.add_heading("EEG after preprocessing");
  const auto& peaks = result.peaks[strongest];
  page.add_traces(segment.eeg, segment.onset, result.preprocessing.output_rate,
                  peaks.empty() ? segment.onset : peaks.front().time);
  if (!result.notes.empty()) {
    page.add_heading("Notes");
    page.add_list(result.notes);
  }
  page.add_heading("Methods");
  page.add_paragraph(methods_paragraph(result));
  return page.html();
}

}  // namespace candle
