#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/core/text.hpp"

namespace candle {

struct Channel {
  std::string name;       ///< unique within a recording
  std::string type;       ///< "eeg", "mag", "grad", "eog", "ecg", "emg", "stim", "misc" and a few more
  std::string unit;       ///< as the file has it
  bool in_si = true;      ///< false if `unit` is not understood, in which case the samples are unscaled
  bool is_bad = false;    ///< marked so in the file
  std::string site = {};  ///< the label that says which electrodes it lies between; usually the name
};

/// Samples recorded without a break: part of a continuous recording, an epoch or an average.
struct Stretch {
  Index first = 0;
  Index count = 0;
  double onset = 0;        ///< s after the start of the recording, or after the event of an epoch or average
  std::string label = {};  ///< of an epoch or average
  int trials = 1;          ///< in an average
};

struct Event {
  double onset = 0;  ///< s after the start of the recording, gaps included
  double duration = 0;
  std::string label;
};

/// Directions that are to be removed from the data, and so from the lead field.
struct Projection {
  std::string name;
  Names channels;
  Matrix vectors;  ///< [directions, channels]
};

enum class RecordingKind : std::uint8_t { continuous, epochs, averages };

/// What a recording holds. Its samples stay on disk until they are asked for.
struct Recording {
  /// Over all stretches.
  [[nodiscard]] Index samples() const {
    return stretches.empty() ? 0 : stretches.back().first + stretches.back().count;
  }

  [[nodiscard]] double end_of(const Stretch& stretch) const {
    return stretch.onset + static_cast<double>(stretch.count) / rate;
  }

  [[nodiscard]] std::vector<int> all_rows() const;

  /// [rows, count]. Threads may call it at once.
  [[nodiscard]] Matrix read(std::span<const int> rows, Index first, Index count) const;

  /// Starts a new stretch at each of these samples, with no time lost.
  void break_at(std::vector<Index> breaks);

  double rate = 0;  ///< Hz
  RecordingKind kind = RecordingKind::continuous;
  std::vector<Channel> channels;
  std::vector<Stretch> stretches;
  std::vector<Event> events;
  std::vector<Projection> projections;
  std::function<void(std::span<const int> rows, Index first, MatrixView samples)> fill;
};

/// Each rise in the low 16 bits of the trigger channel, labelled with the new value. It reads the whole
/// channel.
std::vector<Event> trigger_events(const Recording& recording);

}  // namespace candle
