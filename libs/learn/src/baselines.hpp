#pragma once

#include "fixed_cap.hpp"

namespace candle {

/// DeepSIF (Sun et al. 2022): a residual network over each sample's channels, then an LSTM with a unit for
/// each region.
std::shared_ptr<Network> make_deepsif(const Layout& layout);

/// ConvDip (Hecker et al. 2021), as its authors' package esinet builds it: a convolutional network over each
/// sample's scalp map.
std::shared_ptr<Network> make_convdip(const Layout& layout, std::uint64_t seed);

}  // namespace candle
