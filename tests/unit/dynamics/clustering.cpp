#include "clustering.hpp"

#include <Eigen/Eigenvalues>
#include <set>

#include "support/support.hpp"

namespace candle {
namespace {

TEST_CASE("the leading subspace is that of the eigenvectors") {
  Matrix rows = normal_matrix(700, 23, 1);
  rows.leftCols(5) *= 2;
  Random random(1, Purpose::test);
  const Matrix basis = leading_subspace(scatter_matrix(rows), 5, random);
  const Eigen::MatrixXf exact =
      Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf>(rows.transpose() * rows).eigenvectors().rightCols(5);
  CHECK(relative_error(basis.transpose() * basis, exact * exact.transpose()) < 1e-4);
}

TEST_CASE("k-means finds separate clouds") {
  const Matrix points = 0.01F * normal_matrix(7 * 300, 9, 1) + normal_matrix(7, 9, 2).replicate(300, 1);
  Random random(1, Purpose::test);
  const std::vector<int> cluster_of = k_means(points, 7, random);
  CHECK(std::set(cluster_of.begin(), cluster_of.end()).size() == 7);
  CHECK(std::equal(cluster_of.begin() + 7, cluster_of.end(), cluster_of.begin()));
}

TEST_CASE("no cluster is empty, even of equal points") {
  Random random(1, Purpose::test);
  const std::vector<int> cluster_of = k_means(Matrix::Ones(5, 2), 4, random);
  CHECK(std::set(cluster_of.begin(), cluster_of.end()).size() == 4);
}

}  // namespace
}  // namespace candle
