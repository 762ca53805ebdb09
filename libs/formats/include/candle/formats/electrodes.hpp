#pragma once

#include <array>
#include <optional>

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"
#include "candle/geometry/frames.hpp"

namespace candle {

/// Positions as a file has them: its unit and its axes are yet to be found.
struct ElectrodeTable {
  [[nodiscard]] bool has_fiducials() const { return fiducials[0] && fiducials[1] && fiducials[2]; }

  Names names;
  Points positions;
  std::array<std::optional<Point>, 3> fiducials;  ///< left ear, nasion, right ear
  Names unplaced;                                 ///< channels that the file lists without a position
  Points head_shape;                              ///< other digitised points on the scalp
};

/// An ASA .elc, or a table of names with x, y, z (.sfp, .tsv, .csv, .xyz) or with theta and phi in degrees.
/// Or EEGLAB's .loc.
ElectrodeTable read_electrodes(const Path& file);

}  // namespace candle
