#pragma once

#include "candle/geometry/merge_regions.hpp"
#include "candle/head/problem.hpp"

namespace candle {

/// [channels, groups]: the gain of each group's regions in step.
Matrix merged_gain(const Matrix& gain, const RegionGroups& groups);

/// The same problem on a coarser atlas. Each group takes the name of its first member.
Problem with_merged_regions(Problem problem, const RegionGroups& groups);

/// For each channel, the RMS norm of the gain's rows of its type of sensor: what makes volts and teslas
/// comparable.
Vector gain_of_sensor_type(const Problem& problem);

}  // namespace candle
