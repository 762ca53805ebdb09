#pragma once

#include <vector>

#include "candle/localize/options.hpp"
#include "candle/signal/preprocessing.hpp"

namespace candle {

struct Cut {
  int stretch = 0;
  double start = 0;  ///< s after the stretch's first sample
};

/// A window, an epoch or an average: the mean of its cuts.
struct Excerpt {
  std::vector<Cut> cuts;
  double onset = 0;
  Index samples = 0;
  std::string label = {};
  int trials = 1;
  std::optional<double> event_time =
      {};  ///< of a single epoch, in the continuous recording that it is cut from
};

/// The part of an excerpt that gets one estimate.
struct Segment {
  int excerpt = 0;
  Index first = 0;
  Index samples = 0;
  double onset = 0;
};

/// What is read from a recording, and what is done to it. Samples are counted at `rate`.
struct Plan {
  std::optional<Preprocessing> filter;
  std::vector<double> notches;  ///< Hz
  double rate = 0;
  RecordingKind kind = RecordingKind::continuous;  ///< of the excerpts
  std::vector<Excerpt> excerpts;
  std::vector<Segment> segments;     ///< in the order of their excerpts
  std::optional<Range> baseline;     ///< whose mean is taken from each epoch or average
  bool subtract_local_mean = false;  ///< from unfiltered windows
  std::vector<Excerpt> quiet;        ///< from which the noise is estimated
};

/// `usual` is the method's own preprocessing.
Plan make_plan(const Recording& recording, const Selection& selection, const Preprocessing& usual,
               const Path& file, Names& notes);

}  // namespace candle
