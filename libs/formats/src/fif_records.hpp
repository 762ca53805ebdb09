#pragma once

#include <optional>

#include "candle/formats/fif.hpp"
#include "fif_tree.hpp"

// Records that several kinds of FIF file share.

namespace candle::fif {

/// The first transform under `block` between two frames, turned round if need be.
std::optional<Eigen::Affine3d> find_transform(const File& file, const Block& block, int from, int to);

struct ChannelRecord {
  std::string name;
  std::string short_name;  ///< of 15 letters at most, as lists of channels have it
  int kind = 0;
  int coil_type = 0;
  int unit = 0;
  double range = 1;
  double calibration = 1;
  Eigen::Matrix<double, 3, 4> location;  ///< the origin, then three axes
};

/// The block's own channels or, if it has none, those at any depth.
std::vector<ChannelRecord> read_channel_records(const File& file, const Block& block);

/// The EEG and MEG channels and the digitised points under `block`.
FifSensors read_sensors(const File& file, const Block& block);

}  // namespace candle::fif
