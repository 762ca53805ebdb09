#pragma once

#include <string>
#include <vector>

#include "candle/core/text.hpp"

namespace candle {

/// A point that is not finite, or not positive on a logarithmic axis, is left out.
struct Series {
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> error = {};  ///< half the length of each point's bar; empty for none
};

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  bool log_y = false;
  Names categories = {};  ///< if given, the labels of x = 0, 1, 2...
};

/// Lines with error bars and a legend, as an SVG that can be a file or part of a page.
std::string chart_svg(const Chart& chart);

}  // namespace candle
