#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "candle/formats/fif.hpp"
#include "candle/head/subject.hpp"

namespace candle {

/// Channels in the surface frame: MEG coils first, then electrodes on the scalp.
struct Sensors {
  [[nodiscard]] Points electrodes() const { return {positions.begin() + std::ssize(coils), positions.end()}; }

  /// "mag", "grad" or "eeg" for each channel. As in MNE, only planar gradiometers, in T/m, are "grad".
  [[nodiscard]] Names types() const;

  Names names;
  Points positions;
  std::vector<MegChannel> coils = {};
  Transform<frame::Head, frame::Surface> from_head = {};
};

struct SensorOptions {
  std::string electrodes;  ///< a file, or the name of a standard cap; empty for all 10-05 positions
  std::string trans;       ///< a -trans.fif or "identity"; empty to fit
  bool eeg = true;         ///< which of a FIF file's channels to use
  bool meg = false;
};

/// Puts the sensors on the subject's head, and says in `notes` how well they fitted.
Sensors place_sensors(const Subject& subject, const SensorOptions& options, Names& notes);

/// Coils and electrodes that are in the surface frame already, as they are.
Sensors sensors_from(const FifSensors& placed, const Transform<frame::Head, frame::Surface>& from_head);

/// Any coils among `indices` must come first.
Sensors select_sensors(const Sensors& sensors, const std::vector<int>& indices);

}  // namespace candle
