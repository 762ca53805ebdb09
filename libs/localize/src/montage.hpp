#pragma once

#include "channel_choice.hpp"

namespace candle {

/// What takes a recording's channels, and a head's lead field, into the same space.
///
/// Channels are differences between electrodes. Wherever they connect a group of electrodes, they tell those
/// potentials up to a constant, so each group gets its own average reference: one group for a common
/// reference or a connected bipolar montage, two for a reference at each ear. The recording's projections
/// follow.
struct Montage {
  Montage(const Recording& recording, const ChannelChoice& choice, const Sensors& head_sensors, Names& notes);

  std::vector<int> rows;      ///< of the recording
  std::vector<int> sensors;   ///< of the head, ascending
  Matrix from_rows;           ///< [sensors, rows], for the data
  Matrix projector;           ///< [sensors, sensors], for the lead field
  double volts_per_unit = 1;  ///< within `from_rows`, for a recording that names no unit
  bool is_referential = true;
  int projections = 0;
};

}  // namespace candle
