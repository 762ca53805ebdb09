#pragma once

#include <memory>
#include <vector>

#include "candle/geometry/frames.hpp"

namespace candle {

/// Nearest neighbours among fixed points.
class PointSearch {
 public:
  explicit PointSearch(const Points& points);
  ~PointSearch();
  PointSearch(const PointSearch&) = delete;
  PointSearch& operator=(const PointSearch&) = delete;

  [[nodiscard]] int nearest(const Point& query) const;

  /// Nearest first; fewer than `count` if there are no more.
  [[nodiscard]] std::vector<int> nearest(const Point& query, int count) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace candle
