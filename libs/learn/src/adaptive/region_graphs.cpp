#include "adaptive/region_graphs.hpp"

#include <algorithm>

#include "adaptive/fused.hpp"
#include "candle/geometry/graph.hpp"
#include "candle/geometry/point_search.hpp"

namespace candle::adaptive {
namespace {

/// `links(region)` gives at most `degree` regions, and `weight(region, other)` their weights, which are then
/// scaled to sum to 1.
template <class Links, class Weight>
Graph make_graph(Index regions, Index degree, const Links& links, const Weight& weight) {
  const at::Tensor weights = zeroed({regions, degree});
  const Graph graph{.target = weights.new_empty(weights.sizes(), at::kLong), .weight = weights};
  auto* targets = graph.target.data_ptr<std::int64_t>();
  for (int region = 0; region < regions; ++region, targets += degree) {
    Eigen::Map<Vector> row(rows_of(weights)[region], degree);
    std::fill_n(targets, degree, region);
    for (Index place = 0; const int other : links(region)) {
      targets[place] = other;
      row[place++] = static_cast<float>(weight(region, other));
    }
    row /= row.sum();
  }
  return graph;
}

}  // namespace

Points standard_places(const Problem& problem) {
  const Eigen::VectorXd share = problem.area.cast<double>() / problem.area.cast<double>().sum();
  const Eigen::Matrix3Xd centred =
      as_columns(problem.position).colwise() - as_columns(problem.position) * share;
  Eigen::VectorXd left_share = share;
  Index leftmost = 0;
  as_columns(problem.position).row(0).minCoeff(&leftmost);
  const std::vector<int> piece = connected_pieces(problem.neighbours);
  for (Index region = 0; region < share.size(); ++region)
    if (piece[region] != piece[leftmost]) left_share[region] = 0;
  const bool has_halves = std::abs(left_share.sum() - 0.5) < 0.1;
  const Point right = has_halves ? Point(-(centred * left_share).normalized()) : Point::UnitX();
  Eigen::Matrix3d axes = Eigen::Quaterniond::FromTwoVectors(right, Point::UnitX()).toRotationMatrix();
  const Eigen::Matrix3d spread = centred * share.asDiagonal() * centred.transpose();
  const Eigen::Matrix3d level = axes * spread * axes.transpose();
  axes =
      Eigen::AngleAxisd(-std::atan2(2 * level(1, 2), level(1, 1) - level(2, 2)) / 2, Point::UnitX()) * axes;
  const Point deviations = (axes * spread * axes.transpose()).diagonal().cwiseSqrt().cwiseMax(millimetre);
  Points places;
  for (const auto& offset : centred.colwise()) places.emplace_back((axes * offset).cwiseQuotient(deviations));
  return places;
}

Graph touching_graph(const Problem& problem) {
  constexpr size_t degree = 9;
  const auto links = [&](int region) {
    std::vector<int> linked = problem.neighbours[region];
    linked.push_back(region);
    if (linked.size() > degree) {
      std::ranges::sort(linked, {}, [&](int other) {
        return (problem.position[other] - problem.position[region]).squaredNorm();
      });
      linked.resize(degree);
    }
    return linked;
  };
  return make_graph(problem.area.size(), degree, links, [](int, int) { return 1; });
}

std::pair<Graph, Graph> near_and_opposite_graphs(const Points& places) {
  const PointSearch search(places);
  // About the distance between neighbours.
  const double reach = 10 / std::sqrt(places.size());
  const auto around = [&](const Point& side, int degree) {
    return make_graph(
        std::ssize(places), degree,
        [&](int region) { return search.nearest(places[region].cwiseProduct(side), degree); },
        [&](int region, int other) {
          return 1 /
                 (1 + (places[other] - places[region].cwiseProduct(side)).squaredNorm() / (reach * reach));
        });
  };
  return {around({1, 1, 1}, 9), around({-1, 1, 1}, 4)};
}

}  // namespace candle::adaptive
