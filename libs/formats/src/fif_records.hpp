#pragma once

#include <optional>

#include "candle/formats/fif.hpp"
#include "fif_tree.hpp"

// Records that several kinds of FIF file share.

namespace candle::fif {

/// The first transform under `block` between two frames, turned round if need be.
std::optional<Eigen::Affine3d> find_transform(const File& file, const Block& block, int from, int to);

/// The EEG and MEG channels and the digitised points under `block`.
FifSensors read_sensors(const File& file, const Block& block);

}  // namespace candle::fif
