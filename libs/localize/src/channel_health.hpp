#pragma once

#include "plan.hpp"

namespace candle {

struct ChannelHealth {
  bool is_flat = false;
  /// The median step between samples some 20 ms apart. Offsets, drift and a few large discharges do not move
  /// it.
  float swing = 0;
  float level = 1;     ///< the swing, over the median among channels of its type
  float likeness = 1;  ///< the largest correlation of those steps with a near channel's, of either sign
};

struct SampleRange {
  Index first = 0;
  Index count = 0;
};

/// Where the plan reads, and a cut for every 2 s of the whole recording.
std::vector<Cut> cuts_of(const Plan& plan);
std::vector<Cut> cuts_throughout(const Recording& recording);

/// Up to `most` pieces of 2 s that are spread over the cuts.
std::vector<SampleRange> spread_pieces(const Recording& recording, const std::vector<Cut>& cuts, Index most);

/// [rows, steps], from 24 such pieces. `moves`, if given, is set for each row that is not flat in all of
/// them.
Matrix sample_steps(const Recording& recording, const std::vector<Cut>& cuts, const std::vector<int>& rows,
                    std::vector<bool>* moves = nullptr);

/// The result, like `places`, is by the recording's rows.
std::vector<ChannelHealth> examine_channels(const Recording& recording, const Plan& plan,
                                            const std::vector<int>& rows, const Points& places);

}  // namespace candle
