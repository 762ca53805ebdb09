#include "segments.hpp"

#include <algorithm>

namespace candle {

std::vector<Segment> cut_segments(const Recording& recording, const ChannelChoice& channels,
                                  const Preprocessing& preprocessing) {
  std::vector<Segment> segments;
  for (const Stretch& stretch : recording.stretches) {
    const Matrix eeg = preprocessing.apply(
        channels.volts_per_unit * recording.read(channels.rows, stretch.first, stretch.count),
        recording.rate);
    const Index length = std::min(preprocessing.window_samples(), eeg.cols());
    for (Index start = 0; start < eeg.cols(); start += length) {
      const Index first = std::min(start, eeg.cols() - length);
      segments.push_back({.onset = stretch.onset + static_cast<double>(first) / preprocessing.output_rate,
                          .eeg = average_referenced(eeg.middleCols(first, length))});
    }
  }
  return segments;
}

}  // namespace candle
