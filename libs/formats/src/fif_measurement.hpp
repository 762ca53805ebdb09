#pragma once

#include "candle/formats/recordings.hpp"
#include "fif_tree.hpp"

namespace candle::fif {

/// What takes each channel's stored numbers to SI units.
struct Gains {
  std::vector<double> raw;
  std::vector<double> processed;  ///< for epochs and averages, whose amplifier range is applied already
};

/// Fills in the rate, the channels, the projections and the sensors.
Gains read_measurement(const File& file, RecordingFile& recording);

/// A list of names with colons between them; empty if the block has none.
Names name_list(const Block& block, int tag_kind);

}  // namespace candle::fif
