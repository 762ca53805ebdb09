#pragma once

#include <string>

#include "candle/geometry/atlas.hpp"
#include "candle/head/sensors.hpp"
#include "candle/head/subject.hpp"

namespace candle {

/// What a source estimate needs to know about one head.
struct Head {
  /// [channels, regions] in V per A m / m^2: the L of X = L Y, where Y is a current density.
  [[nodiscard]] Matrix gain() const { return lead_field * regions.area.asDiagonal(); }

  std::string subject;
  bool is_template = false;
  Cortex cortex;
  Placement placement;
  Atlas atlas;
  Regions regions;
  Sensors sensors;
  Matrix lead_field;  ///< [channels, regions], V, T or T/m per A m; the mean over each region's dipoles
  Names notes;        ///< what was repaired, moved or fitted
  std::string configuration;
};

struct HeadOptions {
  /// As YAML, for the files that record how they were made.
  [[nodiscard]] std::string describe() const;

  SubjectOptions subject;
  std::string atlas;
  SensorOptions sensors;
  Conductivity conductivity;
};

Head head_without_lead_field(const Subject& subject, Atlas atlas, Sensors sensors);

Head build_head(const Subject& subject, Atlas atlas, Sensors sensors, const Conductivity& conductivity);

/// From files to a lead field. If `channels` is not empty, only the electrodes that it names are kept.
Head build_head(const HeadOptions& options, const Names& channels = {});

/// Throws an InputError if `file` exists and is anything but a head file.
void require_replaceable_by_head(const Path& file);

void write_head(const Path& file, const Head& head);
Head read_head(const Path& file);

}  // namespace candle
