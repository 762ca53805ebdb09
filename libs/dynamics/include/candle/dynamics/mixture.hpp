#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "candle/core/config.hpp"
#include "candle/core/random.hpp"

namespace candle {

/// A choice among kinds, by the weights that the settings SECTION.KIND give them.
class Mixture {
 public:
  Mixture(const Config& config, const std::string& section, std::span<const char* const> kinds) {
    for (const char* kind : kinds)
      weights_.push_back(config.number(section + "." + kind, {.low = 0, .high = 1e6}));
    if (total() == 0)
      config.reject(section + "." + kinds.front(), "must be above 0 if the other kinds' weights are 0");
  }

  template <class Kind>
  [[nodiscard]] double share(Kind kind) const {
    return weights_[static_cast<size_t>(kind)] / total();
  }

  template <class Kind>
  [[nodiscard]] Kind draw(Random& random) const {
    double left = random.uniform() * total();
    size_t kind = 0;
    while (kind + 1 < weights_.size() && left >= weights_[kind]) left -= weights_[kind++];
    return static_cast<Kind>(kind);
  }

 private:
  [[nodiscard]] double total() const { return std::ranges::fold_left(weights_, 0.0, std::plus()); }

  std::vector<double> weights_;
};

}  // namespace candle
