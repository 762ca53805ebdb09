#include "coarse_correction.hpp"

#include <Eigen/Eigenvalues>

#include "candle/core/threads.hpp"

namespace candle {
namespace {

/// A constant and two slopes, orthonormal on the tile.
Eigen::Matrix<float, tile_size, 3> tile_basis(const Eigen::Matrix<float, tile_size, 3>& points,
                                              Index real_points) {
  Eigen::Matrix<float, tile_size, 3> basis = decltype(basis)::Identity();
  if (real_points <= basis.cols()) return basis;
  const Eigen::MatrixX3f centred =
      points.topRows(real_points).rowwise() - points.topRows(real_points).colwise().mean();
  basis.setZero();
  basis.topRows(real_points) =
      centred * Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f>(centred.transpose() * centred).eigenvectors();
  basis.col(0).head(real_points).setOnes();  // in place of the direction in which the tile is thinnest
  return basis.colwise().normalized();
}

}  // namespace

CoarseCorrection::CoarseCorrection(const TiledShells& shells, const ConstMatrixView& system)
    : storage_(system.size() / tile_size * modes),
      restricted_system_(storage_.matrix(system.rows() / tile_size * modes, system.cols())) {
  for (const TiledShell& shell : shells)
    for (Index first = 0; first < shell.padded_size(); first += tile_size)
      bases_.push_back(tile_basis(shell.coordinates.middleCols<tile_size>(first).transpose(),
                                  std::min(tile_size, std::ssize(shell.mesh.vertices) - first)));
  restrict_to_modes(system, restricted_system_);
  inverse_.resize(tiles() * modes, tiles() * modes);
  parallel_for(inverse_.rows(), [&](Index row) {
    for (Index tile = 0; tile < tiles(); ++tile)
      inverse_.block<1, modes>(row, tile * modes) =
          restricted_system_.block<1, tile_size>(row, tile * tile_size) * bases_[tile];
  });
  invert_in_place(inverse_);
}

void CoarseCorrection::restrict_to_modes(const ConstMatrixView& fine, MatrixView coarse) const {
  parallel_for(tiles(), [&](Index tile) {
    coarse.middleRows<modes>(tile * modes) =
        bases_[tile].transpose().lazyProduct(fine.middleRows<tile_size>(tile * tile_size));
  });
}

void CoarseCorrection::apply(const ConstMatrixView& residual, MatrixView corrected) const {
  Matrix coarse(tiles() * modes, residual.cols());
  restrict_to_modes(residual, coarse);
  multiply_add(restricted_system_, residual, coarse, -1);
  coarse = multiply(inverse_, coarse);
  parallel_for(tiles(), [&](Index tile) {
    corrected.middleRows<tile_size>(tile * tile_size) =
        residual.middleRows<tile_size>(tile * tile_size) +
        bases_[tile].lazyProduct(coarse.middleRows<modes>(tile * modes));
  });
}

}  // namespace candle
