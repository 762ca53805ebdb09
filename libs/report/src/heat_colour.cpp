#include "candle/report/heat_colour.hpp"

#include <algorithm>
#include <array>

namespace candle {

Colour heat_colour(float share) {
  const std::array<Colour, 4> stops = {Colour(0.55F, 0.08F, 0.2F), Colour(0.92F, 0.2F, 0.1F),
                                       Colour(1, 0.62F, 0.05F), Colour(1, 1, 0.35F)};
  const float place = std::clamp(share, 0.0F, 1.0F) * (stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
  return stops[below] + (place - static_cast<float>(below)) * (stops[below + 1] - stops[below]);
}

}  // namespace candle
