#pragma once

#include <vector>

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"
#include "candle/signal/recording.hpp"

namespace candle {

/// The names of a recording's EEG channels. If they will be looked up among the standard positions, a
/// numbered cap is refused: its A1, C3 or F4 are not the 10-20 system's.
Names eeg_channel_names(const Recording& recording, bool standard_positions, const Path& file);

/// The channels that can be used, and the electrode of each.
struct ChannelChoice {
  std::vector<int> rows;
  std::vector<int> electrodes;
  float volts_per_unit = 1;
};

/// Leaves out, and names in `notes`, channels that are not EEG, have no position, repeat another, are flat or
/// are wild.
ChannelChoice choose_channels(const Recording& recording, const Names& electrodes, const Path& file,
                              Names& notes);

}  // namespace candle
