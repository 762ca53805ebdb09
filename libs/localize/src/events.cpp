#include "events.hpp"

#include <algorithm>
#include <map>

namespace candle {
namespace {

std::string squeezed(std::string_view text) {
  std::string lower = lower_case(text);
  std::erase(lower, ' ');
  return lower;
}

}  // namespace

bool marks_no_trial(const std::string& label) {
  const std::string lower = squeezed(label);
  return lower.starts_with("bad") || lower.ends_with("boundary") || lower.starts_with("newsegment");
}

BadTimes::BadTimes(const Recording& recording, std::vector<Event> events) {
  events.insert(events.end(), recording.events.begin(), recording.events.end());
  std::ranges::sort(events, {}, &Event::onset);
  for (const Event& event : events) {
    if (event.duration <= 0 || !lower_case(event.label).starts_with("bad")) continue;
    if (ranges_.empty() || event.onset > ranges_.back().high)
      ranges_.push_back({.low = event.onset, .high = event.onset});
    ranges_.back().high = std::max(ranges_.back().high, event.onset + event.duration);
  }
}

void BadTimes::remove_from(std::vector<Cut>& cuts, const Recording& recording,
                           const std::function<double(const Cut&)>& seconds_of, const std::string& what,
                           Names& notes) const {
  const double slack = 0.5 / recording.rate;
  const auto is_bad = [&](const Cut& cut) {
    const double onset = recording.stretches[cut.stretch].onset + cut.start;
    const auto next = std::ranges::upper_bound(ranges_, onset + slack, {}, &Range::high);
    return next != ranges_.end() && next->low < onset + seconds_of(cut) - slack;
  };
  if (!cuts.empty() && std::ranges::all_of(cuts, is_bad))
    notes.push_back(fmt::format("All {} are marked as bad, and were used nevertheless.", what));
  else if (const size_t removed = std::erase_if(cuts, is_bad); removed > 0)
    notes.push_back(fmt::format("Left out, as marked bad by an annotation: {} of the {}.", removed, what));
}

std::vector<Event> events_of(const Recording& recording, const Selection& selection, Names& notes) {
  std::vector<Event> events =
      selection.event_file.empty() ? recording.events : read_events(selection.event_file, notes);
  if (selection.event_file.empty() && (!selection.events.empty() || selection.average || selection.epoch)) {
    // A trigger that has been turned into an annotation of the same name must not count twice.
    std::vector<Event> triggers = trigger_events(recording);
    std::map<std::string, bool> is_annotated;
    for (const Event& event : events) is_annotated[event.label] = true;
    std::ranges::copy_if(triggers, std::back_inserter(events),
                         [&](const Event& event) { return !is_annotated[event.label]; });
  }
  std::ranges::stable_sort(events, {}, &Event::onset);
  return events;
}

std::vector<std::pair<std::string, std::vector<int>>> group_by_label(const Names& labels, const Names& wanted,
                                                                     const Path& file) {
  std::map<std::string, std::vector<int>> places;
  Names known;
  for (int place = 0; const std::string& label : labels) {
    if (!places.contains(label)) known.push_back(label);
    places[label].push_back(place++);
  }
  std::vector<std::pair<std::string, std::vector<int>>> groups;
  for (const std::string& label : known)
    if (wanted.empty() && !marks_no_trial(label)) groups.emplace_back(label, places[label]);
  for (const std::string& name : wanted) {
    std::vector<int>& found = groups.emplace_back(name, std::vector<int>()).second;
    for (const std::string& label : known)
      if (places.contains(name) ? label == name
                                : ("/" + squeezed(label) + "/").contains("/" + squeezed(name) + "/"))
        found.insert(found.end(), places[label].begin(), places[label].end());
    if (found.empty())
      throw InputError(file, "has no event '{}'; it has {}", name,
                       known.empty() ? "none" : list_briefly(known));
    std::ranges::sort(found);
  }
  if (groups.empty()) throw InputError(file, "has no events to cut epochs by; see --events");
  return groups;
}

}  // namespace candle
