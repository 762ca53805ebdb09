#include "candle/inverse/row_space.hpp"
#include "candle/inverse/sloreta.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

Matrix referenced_gain() {
  Matrix gain =
      1e-3F * normal_matrix(19, 120, 1) * normal_matrix(120, 1, 2).array().exp().matrix().asDiagonal();
  gain.rowwise() -= gain.colwise().mean().eval();
  gain.col(50).setZero();
  return gain;
}

}  // namespace

TEST_CASE("sLORETA finds a single noiseless source exactly, however weak its column") {
  const Matrix gain = referenced_gain();
  const Sloreta sloreta(gain);
  for (int region = 0; region < 50; ++region) {
    const Estimate estimate = sloreta.apply(gain.col(region) * normal_matrix(1, 9, 3));
    int peak = 0;
    estimate.map.maxCoeff(&peak);
    CHECK(peak == region);
    CHECK(estimate.map[50] == 0);
  }
}

TEST_CASE("the average reference costs one rank") { CHECK(RowSpace(referenced_gain()).values.size() == 18); }

TEST_CASE("Otsu's threshold parts two groups, and nothing from a constant") {
  CHECK(above_otsu_threshold(Vector{{1, 9, 2, 1.5, 8, 0}}) == std::vector{1, 4});
  CHECK(above_otsu_threshold(Vector::Ones(5)).empty());
}

}  // namespace candle
