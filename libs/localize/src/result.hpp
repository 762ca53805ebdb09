#pragma once

#include <string>
#include <vector>

#include "candle/head/anatomy.hpp"
#include "candle/report/source_view.hpp"
#include "solution.hpp"

namespace candle {

/// One recording, localised.
struct Result {
  [[nodiscard]] const Excerpt& excerpt_of(int segment) const {
    return plan.excerpts[plan.segments[segment].excerpt];
  }

  Path recording;
  std::string configuration;
  std::string method;
  std::string units;
  Head head;  ///< with only the sensors that were used
  Anatomy anatomy;
  Names hemispheres;
  Neighbours neighbours;
  Overlay overlay;
  Names notes;
  Plan plan;
  std::string reference;  ///< these two in words, for the methods paragraph
  std::string noise;
  std::optional<Solution> solution;

  struct Shown {
    int segment = 0;
    ShownSegment view;
    std::optional<double> explained;  ///< the share of the whitened data's power
  };
  std::vector<Shown> shown;  ///< the strongest segments, in order
};

// places.cpp

/// "right superiortemporal", or the region's own name where the anatomy is unknown.
std::string place_of(const Result& result, int region);

/// In mm: in MNI space if the head has that, else in the surface frame.
std::string coordinates_of(const Result& result, int region);

/// From a region's middle to the resection or the nearest contact, whichever `points` are; in mm.
double distance_to(const Result& result, int region, const Points& points);
Points resected_points(const Result& result);

// wording.cpp

std::string title_of(const Result& result, int segment);
std::string finding_of(const Result& result, const Estimate& estimate, const std::vector<Peak>& peaks,
                       std::optional<double> explained);
std::string methods_paragraph(const Result& result);

// The other files, each of its own name.

Overlay read_overlay(const Head& head, const LocalizeOptions& options);
std::string result_page(const Result& result, const SourceView& view);
void write_peaks(const Path& file, const Result& result);
void write_sources(const Path& file, const Result& result);

/// The configuration that a sources.h5 was made with; empty if `file` is none.
std::string sources_configuration(const Path& file);

/// The figures, and the files for other programs, as far as `outputs` name them.
void write_exports(const Path& folder, const Result& result, const SourceView* view, const Names& outputs);

}  // namespace candle
