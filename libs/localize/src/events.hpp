#pragma once

#include <functional>

#include "plan.hpp"

namespace candle {

/// The stretches that annotations mark as bad.
class BadTimes {
 public:
  /// The recording's own marks count even where `events` come from a file.
  BadTimes(const Recording& recording, std::vector<Event> events);

  /// Takes out the cuts that touch any, unless that is all of them. Says in `notes` how many `what` they
  /// were.
  void remove_from(std::vector<Cut>& cuts, const Recording& recording,
                   const std::function<double(const Cut&)>& seconds_of, const std::string& what,
                   Names& notes) const;

 private:
  std::vector<Range> ranges_;  ///< ascending and apart
};

/// Whether a label is that of a bad stretch or of a break.
bool marks_no_trial(const std::string& label);

/// The recording's own events and triggers, or those of the selection's file.
std::vector<Event> events_of(const Recording& recording, const Selection& selection, Names& notes);

/// Each name, and the places among `labels` that it stands for: whatever the case and the spaces, a whole
/// label or one of its parts between slashes. Without names, each different label.
std::vector<std::pair<std::string, std::vector<int>>> group_by_label(const Names& labels, const Names& wanted,
                                                                     const Path& file);

}  // namespace candle
