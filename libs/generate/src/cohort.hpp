#pragma once

#include <vector>

#include "candle/dataset/layout.hpp"
#include "candle/head/head.hpp"
#include "candle/head/synthetic.hpp"

namespace candle {

/// The heads of a data set: the `heads` settings.
class Cohort {
 public:
  /// A real subject with the atlas and the cap on it.
  struct Anatomy {
    Subject subject;
    Atlas atlas;
    Sensors sensors;
  };

  explicit Cohort(const Config& config);

  /// The first subject that can be read. Its cortex carries the source patterns and the distance rule.
  [[nodiscard]] const Anatomy& reference() const { return reference_; }

  [[nodiscard]] std::vector<HeadEntry> entries() const;

  /// A head whose subject is at fault comes back marked as skipped.
  [[nodiscard]] HeadRecord compute(int head) const;

 private:
  [[nodiscard]] Anatomy load(const Path& folder) const;
  [[nodiscard]] bool is_synthetic(int head) const {
    return subjects_.front().empty() || head >= std::ssize(subjects_);
  }

  std::vector<Path> subjects_;  ///< one empty path for the template
  int count_;
  HeadOptions options_;
  HeadVariation variation_;
  std::vector<Mistake> mistakes_;
  Head template_;  ///< if it is among the mistakes
  std::uint64_t seed_;
  size_t reference_index_ = 0;
  Anatomy reference_;
};

}  // namespace candle
