#pragma once

#include "contenders.hpp"
#include "spread.hpp"

namespace candle {

/// How an estimate's strengths become its active set.
struct ActiveRule {
  [[nodiscard]] std::vector<int> apply(const Estimate& estimate, const Neighbours& neighbours) const;
  [[nodiscard]] std::string describe() const;

  double share = 0;  ///< of the largest strength; 0 keeps the method's own set, as a rule Otsu's
  int rings = 0;     ///< of neighbours that join, which gives a sparse or peaked estimate an extent
};

struct Choice {
  MethodSettings settings = {};
  ActiveRule rule = {};
};

/// One for each contender.
using Choices = std::vector<Choice>;

/// How every setting and rule of every contender does on some samples: by Dice, or for a stimulation by the
/// peak's distance. A model that gives probabilities, and another tool's estimates, are left as they are.
class Trials {
 public:
  Trials(const World& world, const SampleSet& set, const std::vector<Contender>& contenders);

  [[nodiscard]] const std::vector<Labels>& samples() const { return outcomes_.labels; }

  /// The best on average, over the samples of all subjects but `left_out`.
  [[nodiscard]] Choices best(const std::optional<std::string>& left_out = {}) const;

 private:
  std::vector<ActiveRule> rules_;
  std::vector<std::vector<MethodSettings>> grids_;
  Outcomes outcomes_;
};

}  // namespace candle
