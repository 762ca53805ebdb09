#pragma once

#include <vector>

#include "candle/core/config.hpp"
#include "candle/core/random.hpp"

namespace candle {

/// Which of the `conditions` befall one window.
struct DrawnConditions {
  int channels = 0;  ///< 0 for all
  bool flipped = false;
  bool refolded = false;
  bool coarser_atlas = false;
  bool shorter = false;
  bool longer = false;
  bool averaged = false;
  bool correlated_background = false;
  bool blink = false;
  bool muscle = false;
  bool narrow_band = false;
  bool noise_free = false;
  bool cleaned = false;
  bool covariance = false;
};

/// The `conditions` settings: how recordings differ from the plain simulation.
class Conditions {
 public:
  /// A longer window is at most this many times the usual one.
  static constexpr double longest = 3;

  explicit Conditions(const Config& config = {});

  [[nodiscard]] DrawnConditions draw(Random& random) const;

  /// Whether windows may differ in their numbers of channels, regions or samples.
  [[nodiscard]] bool change_shapes() const;

  /// Whether the activity is at most flipped.
  [[nodiscard]] bool leave_activity() const;

 private:
  struct Chance {
    bool DrawnConditions::* condition;
    double value;
    bool is_hardship;
  };

  std::vector<double> channels_;
  double hardship_share_;
  std::vector<Chance> chances_;
};

}  // namespace candle
