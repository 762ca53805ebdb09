#include "candle/signal/hum.hpp"

#include <numbers>

#include "support/support.hpp"

namespace candle {
namespace {

constexpr double rate = 500;

Matrix tone(double hertz, Index samples) {
  const auto time =
      Eigen::RowVectorXd::LinSpaced(samples, 0, static_cast<double>(samples - 1)).array() / rate;
  return (2 * std::numbers::pi * hertz * time + 1).sin().cast<float>();
}

Matrix notched(Matrix signals, Index first = 0) {
  remove_hum(signals, 50, rate, first);
  return signals;
}

}  // namespace

TEST_CASE("the notch takes the mains to the very ends, and leaves the band") {
  for (const Index samples : {130, 500, 3001}) {
    INFO(samples);
    CHECK(notched(tone(50, samples)).cwiseAbs().maxCoeff() < 1e-4);
    CHECK(notched(tone(50.05, samples)).norm() < 0.05 * tone(50.05, samples).norm());
    for (const double hertz : {1.0, 10.0, 30.0})
      CHECK(relative_error(notched(tone(hertz, samples)), tone(hertz, samples)) < 0.005);
  }
  CHECK(relative_error(notched(tone(45, 3001)), tone(45, 3001)) < 0.03);
}

TEST_CASE("a part gets the notch that the whole does") {
  const Matrix whole = normal_matrix(2, 3000, 1);
  CHECK(relative_error(notched(whole.rightCols(1993), 1007).rightCols(1500), notched(whole).rightCols(1500)) <
        1e-5);
}

TEST_CASE("hum is found in one channel of many, at its own frequency alone") {
  Matrix signals = normal_matrix(64, 1000, 2);
  CHECK_FALSE(has_hum(signals, 50, rate));
  signals.row(9) += tone(50, 1000);
  CHECK(has_hum(signals, 50, rate));
  CHECK_FALSE(has_hum(signals, 60, rate));
  CHECK_FALSE(has_hum(signals.leftCols(1), 50, rate));
}

}  // namespace candle
