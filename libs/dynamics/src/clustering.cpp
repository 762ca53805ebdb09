#include "clustering.hpp"

#include <algorithm>
#include <limits>

namespace candle {
namespace {

void orthonormalise(Matrix& rows) {
  const float negligible = 1e-5F * rows.rowwise().norm().maxCoeff();
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index j = 0; j < i; ++j) rows.row(i) -= rows.row(i).dot(rows.row(j)) * rows.row(j);
    const float length = rows.row(i).norm();
    rows.row(i) *= length > negligible ? 1 / length : 0;
  }
}

/// Each centre is a point, drawn in proportion to its squared distance from the centres before it.
Matrix spread_centres(const Matrix& points, int clusters, Random& random) {
  Matrix centres(clusters, points.cols());
  Vector distance = Vector::Constant(points.rows(), std::numeric_limits<float>::max());
  for (int cluster = 0; cluster < clusters; ++cluster) {
    double left = random.uniform() * distance.cast<double>().sum();
    Index chosen = 0;
    while (chosen + 1 < points.rows() && left >= distance[chosen]) left -= distance[chosen++];
    centres.row(cluster) = points.row(chosen);
    distance = distance.cwiseMin((points.rowwise() - centres.row(cluster)).rowwise().squaredNorm());
  }
  return centres;
}

std::vector<int> nearest_centres(const Matrix& points, const Matrix& centres) {
  constexpr Index block = 1024;
  const Eigen::RowVectorXf offset = centres.rowwise().squaredNorm() / 2;
  const Matrix columns = centres.transpose();
  std::vector<int> nearest(points.rows());
  for (Index first = 0; first < points.rows(); first += block) {
    Matrix cost = offset.replicate(std::min(block, points.rows() - first), 1);
    multiply_add(points.middleRows(first, cost.rows()), columns, cost, -1);
    for (Index row = 0; row < cost.rows(); ++row) cost.row(row).minCoeff(&nearest[first + row]);
  }
  return nearest;
}

/// An empty cluster takes a point from the largest.
void fill_empty(std::vector<int>& cluster_of, int clusters) {
  std::vector<int> sizes(clusters);
  for (const int cluster : cluster_of) ++sizes[cluster];
  for (int cluster = 0; cluster < clusters; ++cluster) {
    if (sizes[cluster] > 0) continue;
    const auto largest = std::ranges::max_element(sizes);
    *std::ranges::find(cluster_of, largest - sizes.begin()) = cluster;
    --*largest;
  }
}

}  // namespace

Matrix scatter_matrix(const Matrix& rows) {
  constexpr Index block = 512;
  Matrix sum = Matrix::Zero(rows.cols(), rows.cols());
  for (Index first = 0; first < rows.rows(); first += block) {
    const auto some = rows.middleRows(first, std::min(block, rows.rows() - first));
    multiply_add(some.transpose(), some, sum);
  }
  return sum;
}

Matrix leading_subspace(const Matrix& covariance, Index count, Random& random) {
  constexpr int rounds = 30;
  Matrix basis(std::min(count, covariance.rows()), covariance.cols());
  for (float& value : basis.reshaped()) value = static_cast<float>(random.uniform(-1, 1));
  for (int round = 0; round < rounds; ++round) {
    basis = multiply(covariance, basis.transpose()).transpose();
    orthonormalise(basis);
  }
  return basis;
}

Matrix cluster_means(const Matrix& points, const std::vector<int>& cluster_of, int clusters) {
  Matrix sums = Matrix::Zero(clusters, points.cols());
  Vector sizes = Vector::Zero(clusters);
  for (Index row = 0; row < points.rows(); ++row) {
    sums.row(cluster_of[row]) += points.row(row);
    ++sizes[cluster_of[row]];
  }
  return sums.array().colwise() / sizes.array();
}

std::vector<int> k_means(const Matrix& points, int clusters, Random& random) {
  constexpr int most_rounds = 100;
  Matrix centres = spread_centres(points, clusters, random);
  std::vector<int> cluster_of;
  for (int round = 0; round < most_rounds; ++round) {
    std::vector<int> next = nearest_centres(points, centres);
    fill_empty(next, clusters);
    if (next == cluster_of) break;
    cluster_of = std::move(next);
    centres = cluster_means(points, cluster_of, clusters);
  }
  return cluster_of;
}

}  // namespace candle
