#include "graph_modes.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "algebra.hpp"
#include "candle/core/random.hpp"
#include "candle/core/sum_of_squares.hpp"

namespace candle {
namespace {

/// Replaces `target` by scale (Laplacian - shift) `vectors` - `target`, which is a step of Chebyshev's
/// recurrence.
void recur(const Neighbours& graph, float scale, float shift, const Matrix& vectors, Matrix& target) {
  Eigen::RowVectorXf sum;
  for (Index node = 0; node < vectors.rows(); ++node) {
    sum = (static_cast<float>(graph[node].size()) - shift) * vectors.row(node);
    for (const int other : graph[node]) sum -= vectors.row(other);
    target.row(node) = scale * sum - target.row(node);
  }
}

Matrix laplacian_times(const Neighbours& graph, const Matrix& vectors) {
  Matrix product = Matrix::Zero(vectors.rows(), vectors.cols());
  recur(graph, 1, 0, vectors, product);
  return product;
}

GraphModes all_modes(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(symmetric);
  return {.values = solver.eigenvalues(), .vectors = solver.eigenvectors()};
}

/// The best that the span of `vectors` offers (Rayleigh and Ritz).
GraphModes modes_within(const Neighbours& graph, const Matrix& vectors) {
  const RowMatrix<double> exact = vectors.cast<double>();
  const Matrix basis =
      times_transposed_triangle(vectors, inverse_root(times(exact.transpose(), exact)).cast<float>());
  GraphModes modes = all_modes(times(basis.transpose(), laplacian_times(graph, basis)));
  modes.vectors = multiply(basis, modes.vectors);
  return modes;
}

/// Lets the modes below `cut` outgrow the others, by as much as single precision can then tell apart.
Matrix filtered(const Neighbours& graph, Matrix vectors, float cut) {
  const auto top = static_cast<float>(2 * std::ranges::max(graph, {}, &std::vector<int>::size).size());
  const float centre = (top + cut) / 2;
  const float radius = (top - cut) / 2;
  const auto degree = static_cast<int>(std::clamp(7 / std::acosh(centre / radius), 2.0F, 100.0F));
  Matrix before = Matrix::Zero(vectors.rows(), vectors.cols());
  for (int step = 0; step < degree; ++step) {
    recur(graph, (step == 0 ? 1 : 2) / radius, centre, vectors, before);
    vectors.swap(before);
  }
  return vectors;
}

/// Chebyshev-filtered subspace iteration on `block` vectors, until the first `count` have settled.
GraphModes iterated_modes(const Neighbours& graph, Index count, Index block) {
  constexpr int most_rounds = 100;
  constexpr double settled = 1e-3;
  Random random(0, Purpose::test);
  Matrix start(std::ssize(graph), block);
  for (float& value : start.reshaped<Eigen::RowMajor>()) value = static_cast<float>(random.uniform(-1, 1));
  GraphModes modes = modes_within(graph, filtered(graph, start, 2));
  for (int round = 0; round < most_rounds; ++round) {
    modes = modes_within(graph, filtered(graph, modes.vectors, modes.values[block - 1]));
    const Matrix residuals =
        laplacian_times(graph, modes.vectors) - modes.vectors * modes.values.matrix().asDiagonal();
    if (sum_of_squares(residuals.leftCols(count).transpose()).maxCoeff() < settled * settled) return modes;
  }
  throw std::runtime_error("the modes of the cortex did not converge");
}

}  // namespace

GraphModes smoothest_modes(const Neighbours& graph, Index count) {
  const Index size = std::ssize(graph);
  const Index block = count + count / 3;  // the last ones converge by their distance from those beyond
  const GraphModes modes = size > 2.5 * block
                               ? iterated_modes(graph, count, block)
                               : all_modes(laplacian_times(graph, Matrix::Identity(size, size)));
  count = std::min(count, size);
  return {.values = modes.values.head(count), .vectors = modes.vectors.leftCols(count)};
}

}  // namespace candle
