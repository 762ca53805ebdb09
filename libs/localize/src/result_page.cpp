#include <algorithm>

#include "candle/formats/volumes.hpp"
#include "candle/report/page.hpp"
#include "result.hpp"

namespace candle {
namespace {

/// Of windows and epochs: the peaks of the strongest, then the first peak of each next. Of averages: all
/// peaks.
std::vector<Names> peak_rows(const Result& result) {
  const bool has_probability = result.solution->probability.has_value();
  const std::vector<std::pair<const char*, Points>> marks = {{"To resection", resected_points(result)},
                                                             {"To a contact", result.overlay.contacts}};
  std::vector<Names> rows = {{"Segment", "Place", "Region",
                              result.head.placement.to_mni ? "MNI (mm)" : "Surface (mm)", "Largest at",
                              "Strength"}};
  if (has_probability) rows[0].emplace_back("Probability");
  for (const auto& [title, points] : marks)
    if (!points.empty()) rows[0].emplace_back(title);
  for (const Result::Shown& shown : result.shown) {
    for (bool is_first = true; const Peak& peak : result.solution->peaks[shown.segment]) {
      Names& row = rows.emplace_back(
          Names{std::exchange(is_first, false) ? shown.view.title : "",
                (peak.is_active ? "" : "no source; strongest: ") + place_of(result, peak.region),
                result.head.atlas.names[peak.region], coordinates_of(result, peak.region),
                fmt::format("{:.3f} s", peak.time), fmt::format("{:.3g}", peak.strength)});
      if (has_probability) row.push_back(fmt::format("{:.2f}", peak.probability.value_or(0)));
      for (const auto& [title, points] : marks)
        if (!points.empty())
          row.push_back(fmt::format("{:.0f} mm", distance_to(result, peak.region, points)));
      if (&shown != result.shown.data() && result.plan.kind != RecordingKind::averages) break;
    }
  }
  return rows;
}

/// Onsets and strengths; where there are too many, the strongest of each few.
Matrix timeline_of(const Result& result) {
  constexpr Index most_bars = 900;
  const Index count = std::ssize(result.plan.segments);
  if (result.plan.kind != RecordingKind::continuous || count < 3) return {};
  Matrix timeline = Matrix::Constant(2, std::min(count, most_bars), -1);
  for (Index segment = 0; segment < count; ++segment) {
    const auto& peaks = result.solution->peaks[segment];
    const float strength = peaks.empty() ? 0 : peaks.front().strength;
    if (auto bar = timeline.col(segment * timeline.cols() / count); strength > bar[1])
      bar << static_cast<float>(result.plan.segments[segment].onset), strength;
  }
  return timeline;
}

ShownSegment all_segments(const Result& result) {
  const Vector& map = result.solution->mean_map;
  const Estimate estimate{.activity = {}, .map = map, .active = {}, .probability = {}};
  int peak = 0;
  map.maxCoeff(&peak);
  return {.title = fmt::format("all {} segments together", result.plan.segments.size()),
          .data = {},
          .layers = {{.method = result.method,
                      .units = result.units,
                      .estimate = std::make_shared<const Estimate>(estimate),
                      .peak = peak,
                      .finding = fmt::format("Over all segments, the strongest place is the {}, at {} mm.",
                                             place_of(result, peak), coordinates_of(result, peak))}}};
}

void add_slices(Page& page, const Result& result) {
  const Head& head = result.head;
  const SourceLayer& layer = result.shown.front().view.layers.front();
  Volume t1 = read_volume(result.anatomy.t1);
  t1.to_world = head.placement.to_scanner->inverse().affine * t1.to_world;
  const Vector shares = colour_shares(*layer.estimate).array() + 1e-3F;  // 0 is not drawn
  const Volume heat = paint_regions(head, shares, Eigen::Affine3d::Identity());
  page.add_heading("The strongest peak on the MRI");
  page.add_picture("Slices of the T1 through the peak",
                   draw_slices(t1, heat, head.regions.position[layer.peak]).png());
}

}  // namespace

std::string result_page(const Result& result, const SourceView& view) {
  const ShownSegment& strongest = result.shown.front().view;
  const auto& peaks = result.solution->peaks;
  Page page(result.recording.filename().string(),
            fmt::format("{} on {}. For research; not for diagnosis.", result.method,
                        result.head.is_template ? "a template head, not this person's own"
                                                : "the head of " + result.head.subject));
  page.add_lead((peaks.size() > 1
                     ? fmt::format("The strongest of {} segments is {}. ", peaks.size(), strongest.title)
                     : "") +
                strongest.layers.front().finding);

  std::vector<ShownSegment> segments;
  for (const Result::Shown& shown : result.shown) segments.push_back(shown.view);
  if (peaks.size() > 1) {
    const auto with_source = std::ranges::count_if(
        peaks, [](const auto& found) { return !found.empty() && found.front().is_active; });
    std::string text =
        result.solution->probability
            ? fmt::format("A source was found in {} of the {} segments. ", with_source, peaks.size())
            : "";
    if (result.plan.kind != RecordingKind::averages)
      text += segments.emplace_back(all_segments(result)).layers.front().finding + " ";
    if (peaks.size() > result.shown.size())
      text += fmt::format("This page has the {} strongest; peaks.tsv and sources.h5 hold all.",
                          result.shown.size());
    if (!text.empty()) page.add_paragraph(text);
  }
  page.add_markup(view.viewer(segments, timeline_of(result)));
  page.add_heading("Foci");
  page.add_table(peak_rows(result));
  page.add_paragraph(fmt::format("Strength is in {}, as the RMS over the segment{}.", result.units,
                                 result.solution->probability ? " times the probability" : ""));
  if (!result.anatomy.t1.empty()) add_slices(page, result);
  page.add_heading("What was left out or changed");
  page.add_list(result.notes.empty() ? Names{"Nothing."} : result.notes);
  page.add_heading("Methods");
  page.add_paragraph(methods_paragraph(result));
  return page.html();
}

}  // namespace candle
