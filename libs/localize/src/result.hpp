#pragma once

#include <string>
#include <vector>

#include "candle/head/head.hpp"
#include "candle/inverse/solver.hpp"
#include "segments.hpp"

namespace candle {

/// An active region that is stronger than all its neighbours.
struct Peak {
  int region = 0;
  double time = 0;  ///< s after the start of the recording, when the region's activity is largest
  float strength = 0;
};

/// One recording, localised.
struct Result {
  Path recording;
  std::string configuration;
  std::string method;
  std::string units;
  Preprocessing preprocessing;
  Head head;  ///< with only the channels that were used
  Names notes;
  std::vector<Segment> segments;
  std::vector<Estimate> estimates;  ///< one a segment; only the strongest segments keep their `activity`
  std::vector<std::vector<Peak>> peaks;
  std::vector<int> by_strength;  ///< the segments, that with the strongest peak first
};

/// The strongest few, in order.
std::vector<Peak> find_peaks(const Estimate& estimate, const Neighbours& neighbours, double onset,
                             double rate);

/// "left" or "right", for each region.
Names region_hemispheres(const Head& head);

std::string peaks_table(const Result& result);

/// `comparison`, if not null, is drawn beside the result for its strongest segment.
std::string result_page(const Result& result, const Solver* comparison);

void write_sources(const Path& file, const Result& result);

/// The configuration that a sources.h5 was made with; empty if `file` is none.
std::string sources_configuration(const Path& file);

}  // namespace candle
