#pragma once

#include "candle/core/matrix.hpp"
#include "candle/report/image.hpp"

namespace candle {

/// Each row as a thin line from edge to edge, from -`largest` at the foot to `largest` at the top. Every
/// sample counts, however many share a column of pixels.
Image plot_traces(const Matrix& values, float largest, int width, int height, const Colour& colour);

}  // namespace candle
