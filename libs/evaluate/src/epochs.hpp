#pragma once

#include "candle/formats/recordings.hpp"
#include "sample.hpp"

namespace candle {

/// The unfiltered average of the good EEG channels that the head has a position for, scored within
/// `reach_seconds` of the pulse at time 0. The baselines, up to 50 ms before it, give its noise covariance.
Sample averaged_epochs(const RecordingFile& epochs, const Head& head, double reach_seconds);

}  // namespace candle
