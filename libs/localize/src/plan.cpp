#include "plan.hpp"

#include <algorithm>
#include <cmath>

#include "events.hpp"

namespace candle {
namespace {

constexpr double shortest_filtered = 0.25;  // s; a high-pass would take the signal for an offset
constexpr double longest_segment = 60;      // s
constexpr double most_segments = 1e6;
constexpr Range usual_epoch = {.low = -0.3, .high = 0.5};

class Planner {
 public:
  Planner(const Recording& recording, const Selection& selection, const Path& file, Names& notes)
      : recording_(recording), selection_(selection), file_(file), notes_(notes) {}

  Plan make(const Preprocessing& usual) {
    choose_filter(usual);
    const bool is_continuous = recording_.kind == RecordingKind::continuous;
    const std::vector<Event> events =
        is_continuous ? events_of(recording_, selection_, notes_) : std::vector<Event>();
    const BadTimes bad(recording_, events);
    if (!is_continuous && (selection_.noise_time || selection_.epoch || !selection_.event_file.empty()))
      throw InputError(file_,
                       "is cut into epochs already, so --epoch, --events and --noise-time cannot apply; see "
                       "--time and --baseline");

    if (is_continuous && selection_.events.empty() && !selection_.average && !selection_.epoch) {
      if (!selection_.event_file.empty() && !std::ranges::all_of(events, marks_no_trial, &Event::label))
        notes_.emplace_back(
            "No epochs were cut at the events of --events; for that, add --event or --average.");
      plan_.excerpts =
          windows(selection_.time, selection_.window > 0 ? selection_.window : usual.window, bad, "--time");
      for (int index = 0; const Excerpt& window : plan_.excerpts)
        plan_.segments.push_back({.excerpt = index++, .samples = window.samples, .onset = window.onset});
      plan_.subtract_local_mean = !plan_.filter && !selection_.keep_offset && longest_ >= shortest_filtered;
      if (selection_.baseline) plan_.quiet = windows(selection_.baseline, 1, bad, "--baseline");
    } else {
      is_continuous ? cut_epochs(events, bad) : take_epochs();
      choose_baseline();
      divide_excerpts();
    }
    if (selection_.noise_time) plan_.quiet = windows(selection_.noise_time, 1, bad, "--noise-time");
    return std::move(plan_);
  }

 private:
  [[nodiscard]] double seconds_of(const Stretch& stretch) const {
    return static_cast<double>(stretch.count) / recording_.rate;
  }
  [[nodiscard]] double on_a_sample(double seconds) const {
    return std::round(seconds * recording_.rate) / recording_.rate;
  }
  [[nodiscard]] bool averages() const { return selection_.average.value_or(!selection_.events.empty()); }

  void choose_filter(Preprocessing steps) {
    longest_ = seconds_of(std::ranges::max(recording_.stretches, {}, &Stretch::count));
    plan_.rate = recording_.rate;
    if (!selection_.filter) return;
    if (longest_ < shortest_filtered) {
      if (selection_.band) throw InputError(file_, "is too short for --band, at {:.3g} s", longest_);
      notes_.push_back(
          fmt::format("Nothing was filtered, since the data are shorter than {} s.", shortest_filtered));
      return;
    }
    if (selection_.band && selection_.band->high > recording_.rate / 2)
      throw InputError(file_, "is sampled at {:.4g} Hz, so --band must end below {:.4g} Hz", recording_.rate,
                       recording_.rate / 2);
    steps.band = selection_.band.value_or(steps.band);
    while (steps.output_rate < 2.5 * steps.band.high) steps.output_rate *= 2;
    steps.rate = std::max(steps.rate, steps.output_rate);
    plan_.filter = steps;
    plan_.rate = steps.output_rate;
  }

  /// The last window of a stretch ends with it, and so may overlap the one before.
  std::vector<Excerpt> windows(const std::optional<Range>& times, double window, const BadTimes& bad,
                               const char* option) {
    if (!plan_.filter) window = std::max(on_a_sample(window), 1 / recording_.rate);
    std::vector<Cut> cuts;
    std::vector<double> lengths(recording_.stretches.size());
    int scraps = 0;
    for (int index = 0; index < std::ssize(lengths); ++index) {
      const Stretch& stretch = recording_.stretches[index];
      const double from = times ? std::max(0.0, on_a_sample(times->low - stretch.onset)) : 0;
      const double to =
          std::min(seconds_of(stretch), times ? on_a_sample(times->high - stretch.onset) : INFINITY);
      if (from >= seconds_of(stretch) || to < from || (to == from && times->low != times->high && to == 0))
        continue;
      if (seconds_of(stretch) < std::min(longest_, shortest_filtered) && plan_.filter) {
        ++scraps;
        continue;
      }
      lengths[index] = std::min(window, to - from);
      const double count = std::max(
          1.0, std::ceil((to - from - 1.5 / recording_.rate * (window * recording_.rate > 8 ? 1 : 1e-3)) /
                         window));
      if (count + static_cast<double>(cuts.size()) > most_segments)
        throw InputError(file_, "would give over {:.0f} segments, the limit; see --window and --time",
                         most_segments);
      for (int place = 0; place < count; ++place)
        cuts.push_back({.stretch = index, .start = std::min(from + place * window, to - lengths[index])});
    }
    if (cuts.empty())
      throw InputError(file_, "has no samples within {}; it lasts {:.6g} s", option,
                       recording_.end_of(recording_.stretches.back()));
    if (scraps > 0)
      notes_.push_back(fmt::format("Left out, as too short to filter: {} of the stretches.", scraps));
    bad.remove_from(
        cuts, recording_, [&](const Cut& cut) { return lengths[cut.stretch]; }, "windows", notes_);
    std::vector<Excerpt> excerpts;
    excerpts.reserve(cuts.size());
    for (const Cut& cut : cuts)
      excerpts.push_back({.cuts = {cut},
                          .onset = recording_.stretches[cut.stretch].onset + cut.start,
                          .samples = std::max(1L, std::lround(lengths[cut.stretch] * plan_.rate))});
    return excerpts;
  }

  void add_group(const Excerpt& group) {
    plan_.kind = averages() ? RecordingKind::averages : RecordingKind::epochs;
    if (averages())
      plan_.excerpts.emplace_back(group).trials = static_cast<int>(group.cuts.size());
    else
      for (const Cut& cut : group.cuts)
        plan_.excerpts.push_back(
            {.cuts = {cut},
             .onset = group.onset,
             .samples = group.samples,
             .label = group.label,
             .event_time = recording_.stretches[cut.stretch].onset + cut.start - group.onset});
  }

  void cut_epochs(const std::vector<Event>& events, const BadTimes& bad) {
    const Range epoch = selection_.epoch.value_or(usual_epoch);
    const double onset = std::ceil(epoch.low * plan_.rate - 1e-6) / plan_.rate;
    const auto samples = std::max<Index>(1, static_cast<Index>((epoch.high - onset) * plan_.rate + 1e-6) + 1);
    const double seconds = static_cast<double>(samples - 1) / plan_.rate;
    Names labels;
    for (const Event& event : events) labels.push_back(event.label);
    for (const auto& [name, places] : group_by_label(labels, selection_.events, file_)) {
      Excerpt group{.cuts = {}, .onset = onset, .samples = samples, .label = name};
      for (const int place : places) {
        const auto after = std::ranges::upper_bound(
            recording_.stretches, events[place].onset + 0.5 / recording_.rate, {}, &Stretch::onset);
        if (after == recording_.stretches.begin()) continue;
        const double start = on_a_sample(events[place].onset - after[-1].onset) + onset;
        if (start > -1e-9 && start + seconds < seconds_of(after[-1]) - 1e-9)
          group.cuts.push_back(
              {.stretch = static_cast<int>(after - recording_.stretches.begin()) - 1, .start = start});
      }
      if (group.cuts.size() < places.size())
        notes_.push_back(fmt::format("Left out, as too near a gap or an end: {} of the {} events '{}'.",
                                     places.size() - group.cuts.size(), places.size(), name));
      bad.remove_from(
          group.cuts, recording_, [&](const Cut&) { return seconds; }, fmt::format("events '{}'", name),
          notes_);
      if (!group.cuts.empty()) add_group(group);
    }
    if (plan_.excerpts.empty())
      throw InputError(file_, "has no such event with room for an epoch from {} to {} s; see --epoch",
                       epoch.low, epoch.high);
  }

  /// Resampling puts a sample on the event itself.
  [[nodiscard]] Excerpt whole_stretch(int index) const {
    const Stretch& stretch = recording_.stretches[index];
    const double onset = plan_.rate == recording_.rate
                             ? stretch.onset
                             : std::ceil(stretch.onset * plan_.rate - 1e-3) / plan_.rate;
    const double last = static_cast<double>(stretch.count - 1) / recording_.rate - (onset - stretch.onset);
    return {.cuts = {{.stretch = index, .start = onset - stretch.onset}},
            .onset = onset,
            .samples = std::max<Index>(1, static_cast<Index>(last * plan_.rate + 1e-3) + 1),
            .label = stretch.label,
            .trials = stretch.trials};
  }

  void take_epochs() {
    plan_.kind = recording_.kind;
    Names labels;
    for (const Stretch& stretch : recording_.stretches) labels.push_back(stretch.label);
    const bool joins = recording_.kind == RecordingKind::epochs && averages();
    if (selection_.events.empty() && !joins) {
      for (int index = 0; index < std::ssize(labels); ++index) plan_.excerpts.push_back(whole_stretch(index));
      if (recording_.kind == RecordingKind::epochs && labels.size() > 1 && !selection_.average)
        notes_.push_back(
            fmt::format("Each of the {} epochs was localised by itself; --average joins those of one type.",
                        labels.size()));
      return;
    }
    for (const auto& [name, places] : group_by_label(labels, selection_.events, file_)) {
      Excerpt group = whole_stretch(places.front());
      group.label = name;
      for (const int place : places) {
        if (!joins) plan_.excerpts.push_back(whole_stretch(place));
        if (place != places.front()) group.cuts.push_back(whole_stretch(place).cuts.front());
      }
      if (joins) add_group(group);
    }
  }

  /// The first sample of `times` within an excerpt, and how many there are.
  [[nodiscard]] std::pair<Index, Index> samples_within(const Excerpt& excerpt, Range times,
                                                       const char* option) const {
    const auto place = [&](double time) {
      return std::lround(
          std::clamp((time - excerpt.onset) * plan_.rate, -1.0, static_cast<double>(excerpt.samples)));
    };
    const Index first = std::max(0L, place(times.low));
    const Index last = std::min(excerpt.samples - 1, place(times.high));
    if (last < first)
      throw InputError(file_, "has no samples within {}; its epochs run from {:.4g} to {:.4g} s", option,
                       excerpt.onset, excerpt.onset + static_cast<double>(excerpt.samples - 1) / plan_.rate);
    return {first, last - first + 1};
  }

  void choose_baseline() {
    constexpr double shortest_baseline = 0.04;
    const double onset = std::ranges::max(plan_.excerpts, {}, &Excerpt::onset).onset;
    if (onset < -shortest_baseline && !selection_.keep_offset)
      plan_.baseline = Range{.low = onset, .high = 0};
    if (!selection_.baseline) return;
    plan_.baseline = selection_.baseline;
    for (const Excerpt& excerpt : plan_.excerpts) {
      const auto [first, count] = samples_within(excerpt, *plan_.baseline, "--baseline");
      const double shift = static_cast<double>(first) / plan_.rate;
      for (const Cut& cut : excerpt.cuts)
        plan_.quiet.push_back({.cuts = {{.stretch = cut.stretch, .start = cut.start + shift}},
                               .onset = excerpt.onset + shift,
                               .samples = count,
                               .trials = recording_.stretches[cut.stretch].trials});
    }
  }

  void divide_excerpts() {
    for (int index = 0; const Excerpt& excerpt : plan_.excerpts) {
      const auto [first, count] = samples_within(excerpt, selection_.time.value_or(Range()), "--time");
      const Index length = std::clamp(
          std::lround((selection_.window > 0 ? selection_.window : longest_segment) * plan_.rate), 1L, count);
      // An epoch includes both of its ends, and the sample that this adds needs no window of its own.
      for (Index start = 0; start < std::max<Index>(1, count - (length > 1 ? 1 : 0)); start += length) {
        const Index from = first + std::min(start, count - length);
        plan_.segments.push_back({.excerpt = index,
                                  .first = from,
                                  .samples = length,
                                  .onset = excerpt.onset + static_cast<double>(from) / plan_.rate});
      }
      if (static_cast<double>(plan_.segments.size()) > most_segments)
        throw InputError(file_, "would give over {:.0f} segments, the limit; see --window and --time",
                         most_segments);
      ++index;
    }
  }

  const Recording& recording_;
  const Selection& selection_;
  const Path& file_;
  Names& notes_;
  Plan plan_;
  double longest_ = 0;  ///< stretch, in s
};

}  // namespace

Plan make_plan(const Recording& recording, const Selection& selection, const Preprocessing& usual,
               const Path& file, Names& notes) {
  if (recording.channels.empty()) throw InputError(file, "holds annotations but no signals");
  if (recording.rate < 20 || recording.rate > 1e5)
    throw InputError(file, "is sampled at {:.4g} Hz; EEG needs 20 Hz to 100 kHz", recording.rate);
  return Planner(recording, selection, file, notes).make(usual);
}

}  // namespace candle
