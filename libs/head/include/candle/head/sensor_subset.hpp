#pragma once

#include "candle/head/head.hpp"

namespace candle {

/// The same head with only some of its sensors. Any coils among `indices` must come first.
inline Head with_sensors(Head head, const std::vector<int>& indices) {
  head.sensors = select_sensors(head.sensors, indices);
  head.lead_field = head.lead_field(indices, Eigen::indexing::all).eval();
  return head;
}

}  // namespace candle
