#include "bem_solver.hpp"

#include <limits>
#include <stdexcept>

#include "bem_matrix.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "coarse_correction.hpp"

namespace candle {
namespace {

/// Of the residual. What is left of it is rough, and the smooth potentials of dipoles hardly see it.
constexpr float tolerance = 1e-3F;
constexpr size_t usual_iterations = 7;
constexpr size_t most_iterations = 100;
constexpr Index columns_per_solve = 64;
constexpr Index rows_per_task = 512;

using PerColumn = Eigen::Array<float, 1, Eigen::Dynamic>;

/// Sums `term(row)` over rows, in an order that does not depend on the number of threads.
template <class Term>
PerColumn sum_over_rows(const ConstMatrixView& shape, const Term& term) {
  Matrix partial = Matrix::Zero(divide_up(shape.rows(), rows_per_task), shape.cols());
  parallel_for(partial.rows(), [&](Index task) {
    PerColumn sum = PerColumn::Zero(shape.cols());
    for (Index row = task * rows_per_task; row < std::min(shape.rows(), (task + 1) * rows_per_task); ++row)
      sum += term(row);
    partial.row(task) = sum;
  });
  return partial.colwise().sum();
}

PerColumn column_dots(const ConstMatrixView& a, const ConstMatrixView& b) {
  return sum_over_rows(a, [&](Index row) { return a.row(row).array() * b.row(row).array(); });
}

/// A change of the unknowns, and its effect on the equations.
struct Direction {
  Matrix step;
  Matrix image;
  PerColumn inverse_norm;  ///< 1 / |image|^2
};

/// Takes from `target` as much of `direction` as makes their images orthogonal. Returns what is left of
/// |image|^2.
PerColumn remove_part_along(const Direction& direction, Direction& target) {
  const PerColumn amount = column_dots(target.image, direction.image) * direction.inverse_norm;
  return sum_over_rows(target.image, [&](Index row) {
    target.step.row(row).array() -= direction.step.row(row).array() * amount;
    target.image.row(row).array() -= direction.image.row(row).array() * amount;
    return target.image.row(row).array().square();
  });
}

/// Generalised conjugate residuals, on many columns at once so that each step reads the matrix once.
/// `directions` is kept from call to call only to reuse its memory.
Matrix solve(const ConstMatrixView& system, const CoarseCorrection& preconditioner,
             const ConstMatrixView& right, std::vector<Direction>& directions, Progress& progress) {
  Direction remainder{.step = Matrix::Zero(right.rows(), right.cols()), .image = right, .inverse_norm = {}};
  PerColumn left_over = column_dots(right, right);
  const PerColumn goal = tolerance * tolerance * left_over;
  for (size_t count = 0; !(left_over <= goal).all(); ++count) {
    if (count == most_iterations) throw std::runtime_error("the boundary-element equations did not converge");
    if (count == directions.size()) directions.emplace_back();
    Direction& fresh = directions[count];
    fresh.step.resizeLike(right);
    fresh.image.resizeLike(right);
    preconditioner.apply(remainder.image, fresh.step);
    multiply_into(system, fresh.step, fresh.image);
    PerColumn squared_norm = count == 0 ? column_dots(fresh.image, fresh.image) : PerColumn();
    for (size_t earlier = 0; earlier < count; ++earlier)
      squared_norm = remove_part_along(directions[earlier], fresh);
    fresh.inverse_norm = (squared_norm > std::numeric_limits<float>::min()).select(squared_norm.inverse(), 0);
    left_over = remove_part_along(fresh, remainder);
    if (count < usual_iterations) progress.advance();
  }
  return -remainder.step;
}

}  // namespace

Matrix solve_transposed(const TiledShells& shells, const Matrix& right) {
  const Index solves = std::max<Index>(1, right.cols() / columns_per_solve);
  Progress progress("solving for the lead field", solves * usual_iterations);
  const LargeBuffer storage = assemble_transposed(shells);
  const auto system = storage.matrix(right.rows(), right.rows());
  const CoarseCorrection preconditioner(shells, system);
  Matrix solution(right.rows(), right.cols());
  std::vector<Direction> directions;
  for (Index index = 0; index < solves; ++index) {
    // A few columns over are cheaper in the last solve than in one of their own.
    const Index first = index * columns_per_solve;
    const Index count = index + 1 == solves ? right.cols() - first : columns_per_solve;
    solution.middleCols(first, count) =
        solve(system, preconditioner, right.middleCols(first, count), directions, progress);
  }
  return solution;
}

}  // namespace candle
