#include "candle/core/sum_of_squares.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sum_of_squares.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace candle::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// Eigen does not vectorise a sum over a cast.
double sum_row(const float* values, Index count) {
  constexpr hn::ScalableTag<double> doubles;
  constexpr hn::Rebind<float, hn::ScalableTag<double>> floats;
  constexpr Index lanes = hn::MaxLanes(doubles);
  auto sum = hn::Zero(doubles);
  Index first = 0;
  for (; first + 2 * lanes <= count; first += 2 * lanes) {
    const auto one = hn::PromoteTo(doubles, hn::LoadU(floats, values + first));
    const auto other = hn::PromoteTo(doubles, hn::LoadU(floats, values + first + lanes));
    sum = hn::Add(sum, hn::MulAdd(one, one, hn::Mul(other, other)));
  }
  double total = hn::ReduceSum(doubles, sum);
  for (; first < count; ++first) total += static_cast<double>(values[first]) * values[first];
  return total;
}

}  // namespace
}  // namespace candle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace candle {
namespace {
HWY_EXPORT(sum_row);
}

Eigen::VectorXd sum_of_squares(const ConstMatrixView& rows) {
  Eigen::VectorXd sums(rows.rows());
  for (Index row = 0; row < sums.size(); ++row)
    sums[row] = HWY_DYNAMIC_DISPATCH(sum_row)(rows.row(row).data(), rows.cols());
  return sums;
}

}  // namespace candle
#endif
