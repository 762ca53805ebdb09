#pragma once

#include "candle/metrics/statistics.hpp"
#include "scoring.hpp"

namespace candle {

/// One method's score by one metric.
struct Cell {
  int count = 0;
  Mean mean = {.value = missing, .error = missing};
  double p = missing;       ///< of Wilcoxon's test against the reference
  double holm_p = missing;  ///< corrected for the number of methods that are tested
};

/// Some of a condition's samples: all of them, or those at one level of one label.
struct Stratum {
  std::string by;
  std::string level;
  std::vector<std::vector<Cell>> cells;  ///< [metric][method]
};

struct Summary {
  [[nodiscard]] const Stratum& overall() const { return strata.front(); }

  Results results;
  std::string reference;
  std::vector<Stratum> strata;
};

/// Real samples are first averaged within each subject, so that a count is one of subjects.
Summary summarise(Results results, const std::string& reference);

}  // namespace candle
