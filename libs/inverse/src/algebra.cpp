#include "algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "candle/core/error.hpp"
#include "candle/core/sum_of_squares.hpp"

namespace candle {
namespace {
constexpr Index strip = 64;  // columns of a triangle that are taken together
}

// By halves, so that the work goes to our products, which are several times as fast as Eigen's portable ones.
RowMatrix<double> inverse_root(const Eigen::Ref<const RowMatrix<double>>& covariance) {
  const Index size = covariance.rows();
  RowMatrix<double> root = RowMatrix<double>::Identity(size, size);
  if (size <= 16) {
    const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
    if (factor.info() != Eigen::Success)
      throw InputError("the regularisation is too small for single precision; raise it");
    factor.matrixL().solveInPlace(root);
    return root;
  }
  const Index first = size / 2;
  const Index second = size - first;
  auto upper = root.topLeftCorner(first, first);
  auto lower = root.bottomRightCorner(second, second);
  upper = inverse_root(covariance.topLeftCorner(first, first));
  const RowMatrix<double> coupling = times(covariance.bottomLeftCorner(second, first), upper.transpose());
  RowMatrix<double> rest = covariance.bottomRightCorner(second, second);
  times_into(coupling, coupling.transpose(), rest, -1, true);
  lower = inverse_root(rest);
  times_into(lower, times(coupling, upper), root.bottomLeftCorner(second, first), -1);
  return root;
}

Matrix inverse_root(RowMatrix<double> covariance, double loading) {
  covariance.diagonal().array() += loading;
  return inverse_root(covariance).cast<float>();
}

RowMatrix<double> covariance_of(const Matrix& gain, const Matrix& columns, const Vector& variances) {
  const Index rank = gain.rows();
  Matrix covariance = Matrix::Zero(rank, rank);
  for (Index first = 0; first < rank; first += strip) {
    const Matrix weighted = variances.asDiagonal() * columns.middleCols(first, std::min(strip, rank - first));
    multiply_into(gain.bottomRows(rank - first), weighted,
                  covariance.block(first, first, rank - first, weighted.cols()));
  }
  return covariance.cast<double>();
}

Matrix times_transposed_triangle(const Matrix& rows, const Matrix& triangle) {
  Matrix product(rows.rows(), triangle.rows());
  for (Index first = 0; first < triangle.rows(); first += strip) {
    const Index end = std::min(first + strip, triangle.rows());
    times_into(rows.leftCols(end), triangle.block(first, 0, end - first, end).transpose(),
               product.middleCols(first, end - first));
  }
  return product;
}

Matrix with_unit_rows(Matrix rows) {
  const Eigen::ArrayXd power = sum_of_squares(rows);
  for (Index row = 0; row < rows.rows(); ++row)
    if (power[row] > 0) rows.row(row) *= static_cast<float>(1 / std::sqrt(power[row]));
  return rows;
}

PrincipalAxes::PrincipalAxes(const Matrix& data) {
  const RowMatrix<double> exact = data.cast<double>();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(times(exact, exact.transpose()));
  const Eigen::ArrayXd values = solver.eigenvalues().reverse();
  const Index count = (values > 1e-10 * values[0]).count();
  energy = values.head(count);
  axes = solver.eigenvectors().rowwise().reverse().leftCols(count).transpose().cast<float>();
}

}  // namespace candle
