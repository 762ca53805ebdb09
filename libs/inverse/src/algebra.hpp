#pragma once

#include "candle/core/times.hpp"

// The dense algebra that several methods share.

namespace candle {

/// The lower triangular H such that H' H is the inverse of `covariance`, whose lower triangle is read.
RowMatrix<double> inverse_root(const Eigen::Ref<const RowMatrix<double>>& covariance);

/// The same of `covariance` + `loading` I.
Matrix inverse_root(RowMatrix<double> covariance, double loading);

/// The lower triangle of G diag(variances) G', from G and G'.
RowMatrix<double> covariance_of(const Matrix& gain, const Matrix& columns, const Vector& variances);

/// `rows` times the transpose of a lower triangular matrix.
Matrix times_transposed_triangle(const Matrix& rows, const Matrix& triangle);

/// Scales each row to length 1. An empty region's row stays zero.
Matrix with_unit_rows(Matrix rows);

/// The principal axes of some data, strongest first, without those that hold only rounding.
struct PrincipalAxes {
  explicit PrincipalAxes(const Matrix& data);

  Matrix axes;            ///< as rows
  Eigen::ArrayXd energy;  ///< the sum of squares along each
};

}  // namespace candle
