#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <utility>

#include "candle/core/threads.hpp"
#include "candle/signal/filter.hpp"
#include "candle/signal/resample_part.hpp"

namespace candle {
namespace {

constexpr double zero_crossings = 10;  // on each side
constexpr double kaiser_beta = 5;

double bessel_i0(double squared_argument) {
  double sum = 1;
  double term = 1;
  for (int k = 1; k < 16; ++k) sum += term *= squared_argument / (4 * k * k);
  return sum;
}

double windowed_sinc(double x) {
  if (std::abs(x) >= zero_crossings) return 0;
  const double sinc = x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
  return sinc * bessel_i0(kaiser_beta * kaiser_beta * (1 - x * x / (zero_crossings * zero_crossings)));
}

/// [inputs, outputs]. Output j lies at `position + j * step`, counted in inputs.
Matrix interpolation_weights(Index inputs, Index outputs, double position, double step) {
  const double cutoff = std::min(1.0, 1 / step);
  Matrix weights(inputs, outputs);
  for (Index i = 0; i < inputs; ++i)
    for (Index j = 0; j < outputs; ++j)
      weights(i, j) = static_cast<float>(
          windowed_sinc(cutoff * (static_cast<double>(i) - position - static_cast<double>(j) * step)));
  // Exact unit gain at every phase, or a large offset would come out as a tone.
  return weights.array().rowwise() / weights.colwise().sum().array();
}

/// Window after window asks for the same weights, so each thread keeps its last.
const Matrix& periodic_weights(Index inputs, Index outputs, double position, double step) {
  thread_local std::tuple<Index, Index, double, double> last;
  thread_local Matrix weights;
  const std::tuple wanted(inputs, outputs, std::round(position * 0x1p20) * 0x1p-20, step);
  if (std::exchange(last, wanted) != wanted) weights = std::apply(interpolation_weights, wanted);
  return weights;
}

}  // namespace

Matrix resample(const ConstMatrixView& signals, double from_rate, double to_rate) {
  if (from_rate == to_rate) return signals;
  const double step = from_rate / to_rate;
  const auto length = static_cast<Index>(std::ceil(static_cast<double>(signals.cols()) / step - 1e-9));
  return resample_part(signals, 0, step, length);
}

Index resampling_reach(double step) {
  return static_cast<Index>(std::ceil(zero_crossings * std::max(1.0, step)));
}

InputRange::InputRange(double start, double step, Index length, Index size)
    : first(std::clamp<Index>(std::lround(start) - resampling_reach(step) - 1, 0, size - 1)),
      count(std::clamp<Index>(
                std::lround(start + step * static_cast<double>(length)) + resampling_reach(step) + 2,
                first + 1, size) -
            first) {}

Matrix resample_part(const ConstMatrixView& signals, double start, double step, Index length) {
  const Index whole_start = std::lround(start);
  const double fraction = start - static_cast<double>(whole_start);
  if (step == 1 && std::abs(fraction) < 1e-6 && whole_start >= 0 && whole_start + length <= signals.cols())
    return signals.middleCols(whole_start, length);
  const Index reach = resampling_reach(step);

  // With a block of outputs that spans a whole number of inputs, every block has the same weights.
  constexpr Index shortest_block = 64;
  constexpr Index longest_block = 1024;
  const auto spans_whole = [&](Index outputs) {
    return std::abs(std::remainder(static_cast<double>(outputs) * step, 1.0)) < 1e-9;
  };
  Index block = shortest_block;
  while (block < longest_block && !spans_whole(block)) ++block;
  const bool periodic = spans_whole(block);
  if (!periodic) block = shortest_block;
  const auto inputs = static_cast<Index>(std::ceil(static_cast<double>(block) * step)) + 2 * reach + 1;
  const Matrix shared_weights =
      periodic ? periodic_weights(inputs, block, static_cast<double>(reach) + fraction, step) : Matrix();

  Matrix result = Matrix::Zero(signals.rows(), length);
  parallel_for(divide_up(length, block), [&](Index index) {
    const double advance = static_cast<double>(index * block) * step;
    const double position = start + advance;
    const Index first = (periodic ? whole_start + std::lround(advance) : std::lround(position)) - reach;
    Matrix piece(signals.rows(), inputs);
    if (first >= 0 && first + inputs <= signals.cols())
      piece = signals.middleCols(first, inputs);
    else
      for (Index i = 0; i < inputs; ++i)
        piece.col(i) = signals.col(mirrored_index(first + i, signals.cols()));
    const Matrix own_weights =
        periodic ? Matrix()
                 : interpolation_weights(inputs, block, position - static_cast<double>(first), step);
    const Index outputs = std::min(block, length - index * block);
    multiply_add(piece, (periodic ? shared_weights : own_weights).leftCols(outputs),
                 result.middleCols(index * block, outputs));
  });
  return result;
}

}  // namespace candle
