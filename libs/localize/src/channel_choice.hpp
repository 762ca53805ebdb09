#pragma once

#include <vector>

#include "candle/head/head_cache.hpp"
#include "plan.hpp"

namespace candle {

/// The head that a recording's channels need. If they would be looked up among the standard positions, a
/// numbered cap is refused: its A1, C3 or F4 are not the 10-20 system's.
HeadRequest head_request(const RecordingFile& recording, const LocalizeOptions& options, const Path& file);

/// A channel that can be used: the potential at `sensor` less that at its reference, or the field at a coil.
struct ChosenChannel {
  int row = 0;
  int sensor = 0;
  std::optional<int> reference_sensor = {};
  std::string reference = {};  ///< the key of a reference without a position; empty for the common one
};

struct ChannelChoice {
  std::vector<ChosenChannel> channels;
  float volts_per_unit = 1;
};

/// Leaves out, and names in `notes`, channels that are of another kind, are marked bad, have no position or
/// no covariance, repeat another, or are dead or wild.
ChannelChoice choose_channels(const Recording& recording, const Plan& plan, const Sensors& sensors,
                              const std::optional<Covariance>& covariance, const LocalizeOptions& options,
                              const Path& file, Names& notes);

}  // namespace candle
