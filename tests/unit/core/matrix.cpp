#include <Eigen/LU>
#include <array>

#include "candle/core/sum_of_squares.hpp"
#include "candle/core/threads.hpp"
#include "candle/core/times.hpp"
#include "support/support.hpp"

namespace candle {

TEST_CASE("the product equals Eigen's on awkward sizes") {
  for_each_instruction_set([] {
    for (const auto [rows, depth, columns] :
         {std::array<Index, 3>{1, 1, 1}, {7, 3, 65}, {101, 1031, 17}, {6, 64, 64}, {5, 0, 3}}) {
      const Matrix a = normal_matrix(rows, depth + 2, 1);
      const Matrix b = normal_matrix(depth, columns, 2);
      Matrix c = normal_matrix(rows, columns + 1, 3);
      Matrix expected = c;
      expected.rightCols(columns) -= 0.5F * a.leftCols(depth) * b;
      multiply_add(a.leftCols(depth), b, c.rightCols(columns), -0.5F);
      CHECK(relative_error(c, expected) < 1e-6);
    }
  });
}

TEST_CASE("doubles and transposes give Eigen's product too") {
  for_each_instruction_set([] {
    for (const auto [rows, depth, columns] : {std::array<Index, 3>{1, 1, 1}, {53, 300, 7}, {9, 1100, 270}}) {
      const RowMatrix<double> a = normal_matrix(rows, depth, 1).cast<double>();
      const RowMatrix<double> b = normal_matrix(depth, columns, 2).cast<double>();
      const RowMatrix<double> expected = a.lazyProduct(b);
      CHECK(relative_error(times(a, b), expected) < 1e-14);
      CHECK(relative_error(times(b.transpose(), a.transpose()), expected.transpose()) < 1e-14);
      const Eigen::MatrixXf by_column = a.cast<float>();
      CHECK(relative_error(times(by_column, Eigen::MatrixXf(b.cast<float>())), expected) < 1e-6);
    }
  });
}

TEST_CASE("a sum of squares holds what a float cannot") {
  for_each_instruction_set([] {
    const Matrix values = 1e-30F * normal_matrix(3, 37, 1);
    CHECK(relative_error(sum_of_squares(values), values.cast<double>().rowwise().squaredNorm()) < 1e-14);
  });
}

TEST_CASE("the product does not depend on the number of threads") {
  const Matrix a = normal_matrix(300, 200, 1);
  set_thread_count(1);
  const Matrix alone = multiply(a, a.transpose());
  set_thread_count(3);
  CHECK((multiply(a, a.transpose()).array() == alone.array()).all());
}

TEST_CASE("the inverse undoes the matrix") {
  const Matrix matrix = Matrix::Identity(301, 301) + normal_matrix(301, 301, 4) / 40;
  Matrix inverse = matrix;
  invert_in_place(inverse);
  CHECK(relative_error(matrix * inverse, Matrix::Identity(301, 301)) < 1e-5);
}

TEST_CASE("parallel_for throws the failure of the lowest index") {
  set_thread_count(4);
  CHECK_THROWS_WITH(parallel_for(100,
                                 [](Index index) {
                                   if (index >= 3) throw std::runtime_error(std::to_string(index));
                                 }),
                    "3");
}

}  // namespace candle
