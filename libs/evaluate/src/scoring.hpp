#pragma once

#include <map>

#include "tuning.hpp"

namespace candle {

inline constexpr int tenths = 10;

/// For each tenth of the probability: the regions in it, their probabilities' sum, and the true sources.
using Calibration = Eigen::Array<double, 3, tenths>;

/// By subject, where each was tuned on the others; otherwise under the empty name.
struct Tuned {
  [[nodiscard]] const Choices& of(const std::string& subject) const {
    return choices.contains(subject) ? choices.at(subject) : choices.at("");
  }

  std::map<std::string, Choices> choices;
  std::string basis;  ///< what they were chosen on
};

struct MethodScores {
  std::string name;
  Eigen::ArrayXXd values;  ///< [metrics, samples]; missing where a metric does not apply
  std::optional<Calibration> calibration = {};
};

/// One condition's.
struct Results {
  Condition condition;
  Names metrics;
  std::vector<Labels> samples;
  std::vector<MethodScores> methods;  ///< a model with probabilities has a second row, by Otsu's rule
  Names skipped;
  Tuned tuned;
};

Results score(const World& world, const SampleSet& set, const std::vector<Contender>& contenders,
              const Tuned& tuned);

/// With the chosen settings, and the chosen rule's active set.
Estimate run_as_tuned(Contest& contest, const Contender& contender, const Choice& choice,
                      const Sample& sample);

/// Each region's absolute activity at the time of the largest.
Vector at_peak_time(const Estimate& estimate);

}  // namespace candle
