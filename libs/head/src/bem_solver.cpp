#include "bem_solver.hpp"

#include <Eigen/SVD>
#include <stdexcept>

#include "bem_matrix.hpp"
#include "candle/core/threads.hpp"

namespace candle {
namespace {

constexpr float tolerance = 1e-3F;
constexpr int most_iterations = 100;
constexpr Index modes = 3;

using TileBasis = Eigen::Matrix<float, tile_size, modes>;

/// A constant and two slopes, orthonormal on the tile.
TileBasis tile_basis(const Eigen::Matrix<float, tile_size, 3>& points, Index real_points) {
  const Eigen::MatrixXf centred =
      points.topRows(real_points).rowwise() - points.topRows(real_points).colwise().mean();
  TileBasis basis = TileBasis::Identity();
  if (real_points <= modes) return basis;
  basis.setZero();
  basis.col(0).head(real_points).setConstant(1 / std::sqrt(static_cast<float>(real_points)));
  basis.block(0, 1, real_points, 2) =
      Eigen::JacobiSVD<Eigen::MatrixXf, Eigen::ComputeThinU>(centred).matrixU().leftCols(2);
  return basis;
}

/// The operator is close to the identity on rough potentials, and nearly singular on some smooth ones, which
/// pass between thin layers almost unchanged. So the smooth part, linear on each tile, is solved for
/// directly.
class CoarseCorrection {
 public:
  CoarseCorrection(const TiledShells& shells, const ConstMatrixView& system) {
    for (const TiledShell& shell : shells)
      for (Index first = 0; first < shell.padded_size(); first += tile_size)
        bases_.push_back(tile_basis(shell.coordinates.middleCols<tile_size>(first).transpose(),
                                    std::min(tile_size, std::ssize(shell.mesh.vertices) - first)));
    restricted_system_ = restricted(system);
    inverse_.resize(tiles() * modes, tiles() * modes);
    parallel_for(inverse_.rows(), [&](Index row) {
      for (Index tile = 0; tile < tiles(); ++tile)
        inverse_.block<1, modes>(row, tile * modes) =
            restricted_system_.block<1, tile_size>(row, tile * tile_size) * bases_[tile];
    });
    invert_in_place(inverse_);
  }

  [[nodiscard]] Matrix apply(const Matrix& residual) const {
    Matrix coarse = restricted(residual);
    multiply_add(restricted_system_, residual, coarse, -1);
    coarse = multiply(inverse_, coarse);
    Matrix corrected = residual;
    parallel_for(tiles(), [&](Index tile) {
      corrected.middleRows<tile_size>(tile * tile_size) +=
          bases_[tile].lazyProduct(coarse.middleRows<modes>(tile * modes));
    });
    return corrected;
  }

 private:
  [[nodiscard]] Index tiles() const { return std::ssize(bases_); }

  [[nodiscard]] Matrix restricted(const ConstMatrixView& fine) const {
    Matrix coarse(tiles() * modes, fine.cols());
    parallel_for(tiles(), [&](Index tile) {
      coarse.middleRows<modes>(tile * modes) =
          bases_[tile].transpose().lazyProduct(fine.middleRows<tile_size>(tile * tile_size));
    });
    return coarse;
  }

  std::vector<TileBasis> bases_;
  Matrix restricted_system_;
  Matrix inverse_;
};

using PerColumn = Eigen::Array<float, 1, Eigen::Dynamic>;

PerColumn column_dots(const Matrix& a, const Matrix& b) {
  PerColumn sums = PerColumn::Zero(a.cols());
  for (Index row = 0; row < a.rows(); ++row) sums += a.row(row).array() * b.row(row).array();
  return sums;
}

void add_scaled(Matrix& target, const Matrix& values, const PerColumn& factors) {
  for (Index row = 0; row < target.rows(); ++row)
    target.row(row).array() += values.row(row).array() * factors;
}

}  // namespace

/// Generalised conjugate residuals, on all columns at once so that each step reads the matrix once.
Matrix solve_transposed(const TiledShells& shells, const Matrix& right) {
  const LargeBuffer storage = assemble_transposed(shells);
  const auto system = storage.matrix(right.rows(), right.rows());
  const CoarseCorrection preconditioner(shells, system);

  struct Direction {
    Matrix step;
    Matrix image;
    PerColumn inverse_norm;
  };
  std::vector<Direction> directions;
  Matrix solution = Matrix::Zero(right.rows(), right.cols());
  Matrix residual = right;
  const PerColumn goal = tolerance * tolerance * column_dots(right, right);
  while (!(column_dots(residual, residual) <= goal).all()) {
    if (directions.size() == most_iterations)
      throw std::runtime_error("the boundary-element equations did not converge");
    Matrix step = preconditioner.apply(residual);
    Matrix image = multiply(system, step);
    for (const Direction& earlier : directions) {
      const PerColumn overlap = -column_dots(image, earlier.image) * earlier.inverse_norm;
      add_scaled(step, earlier.step, overlap);
      add_scaled(image, earlier.image, overlap);
    }
    const PerColumn squared_norm = column_dots(image, image);
    PerColumn inverse_norm =
        (squared_norm > std::numeric_limits<float>::min()).select(squared_norm.inverse(), 0);
    const PerColumn length = column_dots(residual, image) * inverse_norm;
    add_scaled(solution, step, length);
    add_scaled(residual, image, -length);
    directions.push_back(
        {.step = std::move(step), .image = std::move(image), .inverse_norm = std::move(inverse_norm)});
  }
  return solution;
}

}  // namespace candle
