#pragma once

#include <span>
#include <vector>

namespace candle {

struct Mean {
  double value;
  double error;  ///< the standard error; NaN for a single value
};

Mean mean_of(std::span<const double> values);

/// The two-sided p of Wilcoxon's signed-rank test on paired differences, with SciPy's choices: zeros are
/// dropped; it is exact up to 50 pairs, or 13 with ties or zeros; beyond that it is the normal approximation,
/// corrected for ties but not for continuity. It is 1 if every difference is zero.
double wilcoxon_p(std::span<const double> differences);

/// Holm's step-down correction of one family of tests, in the order given.
std::vector<double> holm_corrected(const std::vector<double>& p_values);

}  // namespace candle
