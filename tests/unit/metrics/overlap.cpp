#include "candle/metrics/overlap.hpp"

#include "support/support.hpp"

namespace candle {

TEST_CASE("Dice and HD95 on a line of regions") {
  Points line;
  for (int i = 0; i <= 20; ++i) line.emplace_back(i, 0, 0);
  CHECK(dice({1, 2, 3}, {3, 4}) == doctest::Approx(0.4));
  CHECK(dice({}, {3}) == 0);
  CHECK(hausdorff_95({1, 2}, {1, 2}, line) == 0);
  // Distances 0, 1 and 20: the 95th percentile is nine tenths of the way from the second to the third.
  CHECK(hausdorff_95({0}, {0, 1, 20}, line) == doctest::Approx(18.1));
  CHECK(hausdorff_95({0, 1, 20}, {0}, line) == doctest::Approx(18.1));
  CHECK(hausdorff_95({}, {0}, line) == 20);
}

}  // namespace candle
