#include "candle/dynamics/connectome.hpp"

#include "support/support.hpp"

namespace candle {
namespace {

TEST_CASE("rows are scaled without loops or negative weights, and empty ones stay empty") {
  const Connectome connectome(Matrix{{9, 1, 3}, {0, 0, 0}, {2, -1, 0}}, 20);
  CHECK(connectome.row_start == std::vector{0, 2, 2, 3});
  CHECK(connectome.source == std::vector{1, 2, 0});
  CHECK(connectome.weight == std::vector{5.0F, 15.0F, 20.0F});
}

TEST_CASE("regions that are named by node numbers are joined by name") {
  const Matrix weights = normal_matrix(5, 5, 1);
  const Matrix joined = weights_of_regions(weights, {"4", "0", "2"}, "file");
  REQUIRE(joined.rows() == 3);
  CHECK(joined(0, 1) == weights(4, 0));
  CHECK(joined(2, 0) == weights(2, 4));
}

TEST_CASE("other regions are joined in order, if they are as many as the nodes") {
  const Matrix weights = normal_matrix(3, 3, 1);
  CHECK(weights_of_regions(weights, {"a", "b", "c"}, "file") == weights);
  CHECK_REFUSED(weights_of_regions(weights, {"a", "b"}, "file"), "has 3 nodes, but the atlas has 2 regions");
  CHECK_REFUSED(weights_of_regions(weights, {"0", "3"}, "file"), "has 3 nodes");
}

}  // namespace
}  // namespace candle
