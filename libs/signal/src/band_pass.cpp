#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "candle/core/large_buffer.hpp"
#include "candle/core/threads.hpp"
#include "candle/signal/filter.hpp"

namespace candle {

BandPass::BandPass(double low_hz, double high_hz, double rate) : padding_(std::lround(rate / low_hz)) {
  if (low_hz <= 0 || high_hz <= low_hz || high_hz >= rate / 2)
    throw std::logic_error("BandPass: no such band");
  const double low = std::tan(std::numbers::pi * low_hz / rate);
  const double high = std::tan(std::numbers::pi * high_hz / rate);
  const auto section = [](std::complex<double> pole) {
    return FilterSection{.frequency = static_cast<float>(std::abs(pole)),
                         .damping = static_cast<float>(-2 * pole.real() / std::abs(pole))};
  };
  // Each pole of the low-pass prototype splits into one near the upper edge and one near the lower.
  double scale = 1;
  for (int pair = 0; pair < 2; ++pair) {
    const auto centre = std::polar((high - low) / 2, std::numbers::pi * (5 + 2 * pair) / 8);
    const auto offset = std::sqrt(centre * centre - low * high);
    const auto upper =
        std::abs(centre + offset) > std::abs(centre - offset) ? centre + offset : centre - offset;
    low_pass[pair] = section(upper);
    high_pass[pair] = section(low * high / upper);
    scale *= (high - low) * (high - low) / std::norm(upper);
  }
  gain = static_cast<float>(scale);
}

void BandPass::apply(MatrixView signals) const {
  parallel_for(divide_up(signals.rows(), lanes), [&](Index group) {
    auto rows = signals.middleRows(group * lanes, std::min<Index>(lanes, signals.rows() - group * lanes));
    const LargeBuffer buffer(signals.cols() * lanes);
    auto interleaved = buffer.matrix(signals.cols(), lanes);
    interleaved.leftCols(rows.rows()) = rows.transpose();
    interleaved.rightCols(lanes - rows.rows()).setZero();
    apply_interleaved(buffer.data(), signals.cols());
    constexpr Index stretch = 256;  // stays in the cache while each row is picked out of it
    for (Index first = 0; first < rows.cols(); first += stretch) {
      const Index count = std::min(stretch, rows.cols() - first);
      rows.middleCols(first, count) = interleaved.block(first, 0, count, rows.rows()).transpose();
    }
  });
}

}  // namespace candle
