#pragma once

#include <vector>

#include "candle/core/matrix.hpp"
#include "candle/core/random.hpp"

namespace candle {

/// The sum of the outer products of the rows.
Matrix scatter_matrix(const Matrix& rows);

/// Orthonormal rows that span the eigenvectors of the `count` largest eigenvalues, by subspace iteration.
/// Rows beyond the matrix's rank are zero.
Matrix leading_subspace(const Matrix& covariance, Index count, Random& random);

/// The cluster of each row, by k-means from a k-means++ start. No cluster is empty.
std::vector<int> k_means(const Matrix& points, int clusters, Random& random);

/// [clusters, columns]
Matrix cluster_means(const Matrix& points, const std::vector<int>& cluster_of, int clusters);

}  // namespace candle
