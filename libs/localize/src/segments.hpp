#pragma once

#include <vector>

#include "candle/signal/preprocessing.hpp"
#include "channel_choice.hpp"

namespace candle {

/// A window of preprocessed EEG.
struct Segment {
  double onset = 0;  ///< s after the start of the recording
  Matrix eeg;        ///< [channels, samples], V
};

/// Preprocesses each unbroken stretch by itself and cuts it into windows. The last window of a stretch ends
/// with it, and so may overlap the one before; a stretch shorter than a window is one segment.
std::vector<Segment> cut_segments(const Recording& recording, const ChannelChoice& channels,
                                  const Preprocessing& preprocessing);

}  // namespace candle
