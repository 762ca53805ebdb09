#include <fmt/ranges.h>

#include <algorithm>

#include "result.hpp"

namespace candle {
namespace {

std::string sensors_in_words(const Sensors& sensors) {
  Names parts;
  for (const auto& [type, words] : {std::pair("eeg", "EEG electrodes"), std::pair("mag", "magnetometers"),
                                    std::pair("grad", "planar gradiometers")})
    if (const auto count = std::ranges::count(sensors.types(), type); count > 0)
      parts.push_back(fmt::format("{} {}", count, words));
  return fmt::format("{}", fmt::join(parts, " and "));
}

std::string segments_in_words(const Plan& plan) {
  const Segment& first = plan.segments.front();
  const Segment& last = plan.segments.back();
  const double length = static_cast<double>(longest_segment(plan)) / plan.rate;
  if (plan.kind == RecordingKind::continuous)
    return fmt::format(
        "They were cut into {} window{} of {:.3g} s.{}", plan.segments.size(),
        plan.segments.size() > 1 ? "s" : "", length,
        plan.subtract_local_mean ? " From each, its mean with 1 s on either side was subtracted." : "");
  std::string text = plan.baseline ? fmt::format("The mean from {:.4g} to {:.4g} s was subtracted. ",
                                                 plan.baseline->low, plan.baseline->high)
                                   : "";
  const auto [fewest, most] = std::ranges::minmax(plan.excerpts, {}, &Excerpt::trials);
  const std::string trials = fewest.trials == most.trials
                                 ? std::to_string(most.trials)
                                 : fmt::format("{} to {}", fewest.trials, most.trials);
  text += plan.kind == RecordingKind::epochs
              ? "Each epoch"
              : fmt::format("Each average, of {} trial{},", trials, most.trials > 1 ? "s" : "");
  text += fmt::format(" was localised from {:.4g} to {:.4g} s", first.onset,
                      last.onset + static_cast<double>(last.samples - 1) / plan.rate);
  return text + (plan.segments.size() > plan.excerpts.size()
                     ? fmt::format(", in windows of {:.3g} s.", length)
                     : ".");
}

}  // namespace

std::string title_of(const Result& result, int segment) {
  const Segment& part = result.plan.segments[segment];
  const Excerpt& excerpt = result.excerpt_of(segment);
  const bool is_window = result.plan.kind == RecordingKind::continuous;
  const double end = part.onset + static_cast<double>(part.samples - (is_window ? 0 : 1)) / result.plan.rate;
  std::string times = fmt::format("{:.3f} to {:.3f} s", part.onset, end);
  if (is_window) return times;
  const std::string label = excerpt.label.empty() ? "" : without_controls(excerpt.label) + ", ";
  if (excerpt.event_time) return fmt::format("{}event at {:.3f} s, {}", label, *excerpt.event_time, times);
  if (result.plan.kind == RecordingKind::epochs)
    return fmt::format("{}epoch {}, {}", label, excerpt.cuts.front().stretch, times);
  return fmt::format("{}mean of {}, {}", label, excerpt.trials, times);
}

std::string finding_of(const Result& result, const Estimate& estimate, const std::vector<Peak>& peaks,
                       std::optional<double> explained) {
  if (peaks.empty()) return "No source was found: the data are flat.";
  const Peak& peak = peaks.front();
  std::string text = fmt::format(
      "{} {}, {} {} mm",
      peak.is_active ? "Peak:" : "No source was found. The strongest place:", place_of(result, peak.region),
      result.head.placement.to_mni ? "MNI" : "surface", coordinates_of(result, peak.region));
  if (estimate.activity.size() > 0) text += fmt::format(", at {:.3f} s", peak.time);
  if (peak.probability) text += fmt::format(", probability {:.2f}", *peak.probability);
  if (peak.is_active)
    text += fmt::format(". Active: {:.0f} cm²", 1e4 * result.head.regions.area(estimate.active).sum());
  return text +
         (explained ? fmt::format(". Explains {:.0f}% of the data.", 100 * std::max(0.0, *explained)) : ".");
}

std::string methods_paragraph(const Result& result) {
  const auto& filter = result.plan.filter;
  return fmt::format(
      "Signals of {} were {}.{} {} {} The lead field of {} cortical regions came from {} of {}. Activity was "
      "estimated with {}, {}. A "
      "region's strength is its RMS over the segment. {} The share of the data that an estimate explains is "
      "that of the whitened "
      "signals' power; for dSPM and sLORETA it is that of the minimum-norm estimate behind them. Software: "
      "candle {}.",
      sensors_in_words(result.head.sensors),
      filter ? fmt::format("filtered from {} to {} Hz (fourth-order Butterworth, forward and backward) and "
                           "brought to {} Hz",
                           filter->band.low, filter->band.high, filter->output_rate)
             : fmt::format("left unfiltered, at {:.6g} Hz", result.plan.rate),
      result.plan.notches.empty()
          ? ""
          : fmt::format(" Hum at {} Hz was fitted over half a second at a time and subtracted.",
                        fmt::join(result.plan.notches, " and ")),
      segments_in_words(result.plan), result.reference, result.head.atlas.names.size(),
      !result.head.configuration.contains("\nleadfield:") ? "a three-layer boundary-element model"
                                                          : "another program's model",
      result.head.is_template ? "the fsaverage template" : "the subject's own head", result.method,
      result.noise,
      result.solution->probability
          ? "That is weighted by the model's probability that the region is a source. The probabilities also "
            "give the active regions, which may be none."
          : "Regions above Otsu's threshold are active; that rule marks some even "
            "in a segment without a focal source.",
      CANDLE_VERSION);
}

}  // namespace candle
