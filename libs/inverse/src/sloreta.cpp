#include "candle/inverse/sloreta.hpp"

#include "candle/inverse/row_space.hpp"

namespace candle {

// With G scaled so that trace(G G') is its rank, and N = (G G' + lambda^2 I)^-1, row k of the kernel is
// lambda g_k' N / sqrt(g_k' N g_k).
Sloreta::Sloreta(const Matrix& gain) {
  const RowSpace space(gain);
  const double to_rank = std::sqrt(static_cast<double>(space.values.size()) / space.values.squaredNorm());
  const Eigen::VectorXd root_inverse = ((to_rank * space.values).array().square() + regularisation).rsqrt();
  const Eigen::MatrixXd half = root_inverse.asDiagonal() * space.left.transpose();  // N = half' half
  Eigen::MatrixXd columns = half * (gain.cast<double>() / space.scale);
  for (auto column : columns.colwise()) column.normalize();  // an empty region's column stays zero
  kernel_ = (std::sqrt(regularisation) / noise_volts * columns.transpose() * half).cast<float>();
}

}  // namespace candle
