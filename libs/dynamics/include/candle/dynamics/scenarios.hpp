#pragma once

#include <array>
#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/dynamics/mixture.hpp"
#include "candle/dynamics/patterns.hpp"

namespace candle {

/// What happens in a window. `network` is a simulated pattern as it is; the others are drawn anew for each
/// window and added to a simulation without sources.
enum class Scenario : std::uint8_t { network, discharge, evoked, propagation, seizure, none };

inline constexpr std::array scenario_names = {"network",     "discharge", "evoked",
                                              "propagation", "seizure",   "none"};

/// The `scenarios` settings.
struct Scenarios {
  explicit Scenarios(const Config& config = {});

  /// Adds a scenario's sources to `activity` [regions, samples] in mV, and returns their regions in ascending
  /// order. `positions` are the regions'. What is added is not yet band-passed.
  std::vector<int> add_sources(Scenario scenario, const Neighbours& neighbours, const Points& positions,
                               double rate, Random& random, Matrix& activity) const;

  Mixture mixture;
  Range patches;
  Range extent;
  bool extent_of_each;    ///< patch, rather than of all together
  double uniform_extent;  ///< chance that a patch's extent is uniform rather than log-uniform
  double together;        ///< chance that the patches share a time course
  double uneven;          ///< chance that the regions of a patch differ in amplitude and a little in time
  Range spike_width;      ///< ms
  Range amplitude;        ///< mV
  Range speed;            ///< m/s
};

}  // namespace candle
