#pragma once

#include <vector>

#include "candle/core/large_buffer.hpp"
#include "tiled_shells.hpp"

namespace candle {

/// The preconditioner. The collocation matrix is close to the identity on rough potentials, and nearly
/// singular on some smooth ones, which pass between thin layers almost unchanged. So the smooth part, linear
/// on each tile, is solved for directly.
class CoarseCorrection {
 public:
  CoarseCorrection(const TiledShells& shells, const ConstMatrixView& system);

  void apply(const ConstMatrixView& residual, MatrixView corrected) const;

 private:
  static constexpr Index modes = 3;

  [[nodiscard]] Index tiles() const { return std::ssize(bases_); }
  void restrict_to_modes(const ConstMatrixView& fine, MatrixView coarse) const;

  std::vector<Eigen::Matrix<float, tile_size, modes>> bases_;
  LargeBuffer storage_;
  Eigen::Map<Matrix> restricted_system_;
  Matrix inverse_;
};

}  // namespace candle
