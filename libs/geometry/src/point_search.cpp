#include "candle/geometry/point_search.hpp"

#include <nanoflann.hpp>
#include <utility>

namespace candle {

struct PointSearch::Tree {
  using Cloud = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;

  explicit Tree(const Points& points) : cloud(as_columns(points).transpose()), index(3, std::cref(cloud)) {}

  Cloud cloud;
  nanoflann::KDTreeEigenMatrixAdaptor<Cloud, 3, nanoflann::metric_L2_Simple> index;
};

PointSearch::PointSearch(const Points& points) : tree_(std::make_unique<Tree>(points)) {}

PointSearch::~PointSearch() = default;

int PointSearch::nearest(const Point& query) const {
  Eigen::Index found = 0;
  double squared_distance = 0;
  tree_->index.query(query.data(), 1, &found, &squared_distance);
  return static_cast<int>(found);
}

std::vector<int> PointSearch::nearest(const Point& query, int count) const {
  std::vector<Eigen::Index> found(std::min<Eigen::Index>(count, tree_->cloud.rows()));
  std::vector<double> squared_distances(found.size());
  tree_->index.query(query.data(), found.size(), found.data(), squared_distances.data());
  return {found.begin(), found.end()};
}

}  // namespace candle
