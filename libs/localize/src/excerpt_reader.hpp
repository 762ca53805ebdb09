#pragma once

#include <atomic>
#include <functional>
#include <map>

#include "candle/signal/filtered_span.hpp"
#include "montage.hpp"
#include "plan.hpp"

namespace candle {

/// Reads excerpts as a solver takes them: filtered, averaged, and through the montage. It holds a few minutes
/// of the recording on each thread, however long that is.
class ExcerptReader {
 public:
  using Use = std::function<void(int excerpt, const Matrix& data)>;

  /// Keeps references to all three.
  ExcerptReader(const Recording& recording, const Plan& plan, const Montage& montage)
      : recording_(recording), plan_(plan), montage_(montage) {}

  /// Calls `use` once for each, from several threads and in any order.
  void for_each(const std::vector<Excerpt>& excerpts, const Use& use) const;

  [[nodiscard]] bool met_non_numbers() const { return met_non_numbers_; }

 private:
  struct Piece {
    Cut cut;
    Index samples;
    int excerpt;
  };
  using Run = std::span<const Piece>;

  [[nodiscard]] std::vector<Run> runs_of(std::vector<Piece>& pieces) const;
  [[nodiscard]] FilteredSpan read_run(Run run) const;
  /// By excerpt.
  using Sums = std::map<int, Eigen::MatrixXd>;
  [[nodiscard]] Sums sums_of(std::vector<Piece> pieces) const;
  [[nodiscard]] Matrix finished(const Excerpt& excerpt, Matrix data) const;

  const Recording& recording_;
  const Plan& plan_;
  const Montage& montage_;
  mutable std::atomic<bool> met_non_numbers_ = false;
};

}  // namespace candle
