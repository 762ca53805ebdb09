#pragma once

#include <memory>
#include <string>
#include <vector>

#include "candle/head/head.hpp"
#include "candle/inverse/solver.hpp"
#include "candle/report/image.hpp"

namespace candle {

/// One method's estimate.
struct SourceLayer {
  std::string method;
  std::string units;
  std::shared_ptr<const Estimate> estimate;
  int peak = 0;         ///< the strongest region
  std::string finding;  ///< in a sentence
};

struct ShownSegment {
  std::string title;
  double onset = 0;  ///< s
  double peak_time = 0;
  Matrix data;  ///< [sensors, samples]; empty for a map without a time course
  std::vector<SourceLayer> layers;
};

/// What is drawn over the cortex.
struct Overlay {
  std::vector<int> resection;  ///< vertices
  Points contacts;             ///< in the surface frame
};

/// Draws the estimates on one head.
class SourceView {
 public:
  /// Keeps a reference to `head`. `rate` is the segments'.
  SourceView(const Head& head, const Overlay& overlay, double rate);
  ~SourceView();
  SourceView(const SourceView&) = delete;
  SourceView& operator=(const SourceView&) = delete;

  /// For `Page::add_markup`: cortices to turn, traces and scalp maps, under one time slider. `timeline` has a
  /// row of onsets and a row of strengths, or is empty.
  [[nodiscard]] std::string viewer(const std::vector<ShownSegment>& segments, const Matrix& timeline) const;

  /// The first layer from six sides, the traces and the scalp map: 18 cm wide at 300 dots an inch.
  [[nodiscard]] Image figure(const ShownSegment& segment) const;

  struct Parts;

 private:
  std::unique_ptr<const Parts> parts_;
};

/// Three slices of `t1` through `point`, coloured where `heat` is above 0, up to 1. All are in the surface
/// frame.
Image draw_slices(const Volume& t1, const Volume& heat, const Point& point);

/// The regions that a picture colours: the active ones or, if there are none, those above half the largest
/// value.
std::vector<int> coloured_regions(const Estimate& estimate);

/// From 0 for the weakest of those regions to 1 for the strongest; -1 for all others.
Vector colour_shares(const Estimate& estimate);

}  // namespace candle
