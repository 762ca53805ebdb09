#include "candle/signal/preprocessing.hpp"

#include "candle/signal/filter.hpp"

namespace candle {

Preprocessing::Preprocessing(const Config& config)
    : rate(config.number("signal.rate", {.low = 50, .high = 2000})),
      band(config.interval("signal.band", {.low = 0.05, .high = 0.4 * rate})),
      window(config.number("signal.window", {.low = 0.05, .high = 60})) {
  if (band.low == band.high) config.reject("signal.band", "must not be empty");
}

Matrix Preprocessing::apply(Matrix signals, double input_rate) const {
  signals.colwise() -= signals.rowwise().mean().eval();
  if (input_rate != rate) signals = resample(signals, input_rate, rate);
  BandPass(band.low, band.high, rate).apply(signals);
  if (output_rate != rate) signals = resample(signals, rate, output_rate);
  return signals;
}

Matrix average_referenced(const ConstMatrixView& values) {
  return values.rowwise() - values.colwise().mean().eval();
}

}  // namespace candle
