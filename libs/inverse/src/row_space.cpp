#include "candle/inverse/row_space.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "candle/core/times.hpp"

namespace candle {

RowSpace::RowSpace(const Matrix& gain) : scale(gain.cast<double>().norm() / std::sqrt(gain.rows())) {
  constexpr double least_singular_value = 1e-4;  // of the largest; a lead field is no more accurate than that
  const RowMatrix<double> scaled = gain.cast<double>() / scale;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> gram(times(scaled, scaled.transpose()));
  const Eigen::ArrayXd singular = gram.eigenvalues().array().max(0).sqrt();
  const Index rank = (singular > least_singular_value * singular.maxCoeff()).count();
  left = gram.eigenvectors().rightCols(rank);
  values = singular.tail(rank);
}

Matrix RowSpace::whitener() const {
  Matrix whitener = Matrix::Zero(left.rows(), left.rows());
  whitener.topRows(values.size()) = (values.cwiseInverse().asDiagonal() * left.transpose()).cast<float>();
  return whitener;
}

}  // namespace candle
