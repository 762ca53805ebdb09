#include "algebra.hpp"

#include <algorithm>
#include <numbers>

#include "graph_modes.hpp"
#include "support/support.hpp"

namespace candle {

TEST_CASE("the inverse root undoes a covariance, of which it needs one triangle") {
  const Matrix gain = normal_matrix(139, 200, 1);
  const Vector variances = normal_matrix(200, 1, 2).cwiseAbs();
  const Matrix half = inverse_root(covariance_of(gain, gain.transpose(), variances), 0);
  const Matrix seen = times_transposed_triangle(gain.transpose(), half);
  CHECK(relative_error(multiply(seen.transpose(), variances.asDiagonal() * seen),
                       Matrix::Identity(139, 139)) < 1e-4);
  CHECK_REFUSED(inverse_root(RowMatrix<double>::Ones(40, 40), -0.5), "regularisation");
}

TEST_CASE("the modes of a grid are its cosines, whether they are iterated for or not") {
  constexpr int rows = 17;
  constexpr int columns = 23;
  Neighbours grid(rows * columns);
  std::vector<double> exact;
  const auto link = [&](int a, int b) {
    grid[a].push_back(b);
    grid[b].push_back(a);
  };
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column) {
      if (row > 0) link(row * columns + column, (row - 1) * columns + column);
      if (column > 0) link(row * columns + column, row * columns + column - 1);
      exact.push_back(4 - 2 * std::cos(std::numbers::pi * row / rows) -
                      2 * std::cos(std::numbers::pi * column / columns));
    }
  std::ranges::sort(exact);
  const GraphModes all = smoothest_modes(grid, rows * columns);
  for (const Index count : {12, 110, 300}) {
    const GraphModes modes = smoothest_modes(grid, count);
    CHECK((modes.values.cast<double>() - Eigen::ArrayXd::Map(exact.data(), count)).abs().maxCoeff() < 1e-4);
    CHECK(times(all.vectors.leftCols(count).transpose(), modes.vectors).colwise().norm().minCoeff() > 0.999);
  }
}

}  // namespace candle
