#pragma once

#include "candle/head/problem.hpp"
#include "candle/localize/options.hpp"
#include "candle/signal/preprocessing.hpp"

namespace candle {

/// One segment of a recording, as a `Localizer` would hand it to its method.
struct PreparedSegment {
  Head head;
  Problem problem;
  Matrix excerpt;  ///< the window or the average that holds it
  Index first = 0;
  Index samples = 0;
  Names notes;  ///< what was left out or changed
};

/// For callers that run methods themselves. Epochs are averaged, and no noise covariance is used. Throws an
/// InputError unless that leaves exactly one segment, of at most a minute.
PreparedSegment prepare_segment(const Path& file, LocalizeOptions options,
                                const Preprocessing& preprocessing);

}  // namespace candle
