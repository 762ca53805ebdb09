#pragma once

#include <string>
#include <vector>

#include "candle/head/head.hpp"

namespace candle {

/// A PNG of six small views in a row, for showing many estimates together: left lateral and medial, from
/// above and below, right medial and lateral. The regions of `truth` are blue, under those of `active`, which
/// are coloured by `map`.
std::string draw_cortex_strip(const Head& head, const Vector& map, const std::vector<int>& active,
                              const std::vector<int>& truth);

}  // namespace candle
