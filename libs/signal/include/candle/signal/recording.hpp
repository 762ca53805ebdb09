#pragma once

#include <string>
#include <vector>

#include "candle/core/matrix.hpp"

namespace candle {

struct Channel {
  std::string name;
  std::string type;      ///< "eeg", "eog", "ecg", "emg", "stim" or "misc"
  std::string unit;      ///< as the file has it
  bool in_volts = true;  ///< false if `unit` is no voltage, in which case the samples are unscaled
};

/// Samples recorded without a break.
struct Stretch {
  Index first = 0;
  Index count = 0;
  double onset = 0;  ///< s after the start of the recording
};

struct Event {
  double onset = 0;  ///< s after the start of the recording, gaps included
  double duration = 0;
  std::string label;
};

struct Recording {
  double rate = 0;  ///< Hz
  std::vector<Channel> channels;
  Matrix samples;  ///< [channels, samples]
  std::vector<Stretch> stretches;
  std::vector<Event> events;
};

}  // namespace candle
