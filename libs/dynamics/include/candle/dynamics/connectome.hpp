#pragma once

#include <cstdint>
#include <vector>

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"
#include "candle/core/text.hpp"
#include "candle/geometry/frames.hpp"

namespace candle {

/// The inputs of each region, as sparse rows.
struct Connectome {
  /// From weights [to, from]. Loops and negative weights are dropped; then each row that has any is scaled to
  /// sum to `row_sum`, unless that is 0. `delays`, if there are any, are in steps and are rounded.
  Connectome(const Matrix& weights, double row_sum, const Matrix& delays = {});

  [[nodiscard]] int regions() const { return static_cast<int>(row_start.size()) - 1; }

  std::vector<int> row_start;
  std::vector<int> source;
  std::vector<float> weight;
  std::vector<int> delay;  ///< steps
};

/// Symmetric weights for a cortex without a measured connectome. A link's chance falls exponentially with its
/// length, and there are about as many as in Hagmann's connectome: 36 a region for 994 regions.
Matrix distance_rule_weights(const Points& positions, std::uint64_t seed);

/// The rows and columns that belong to an atlas's regions. Regions whose names are all zero-based node
/// numbers are joined by them; any others must be as many as the nodes, in the same order.
Matrix weights_of_regions(const Matrix& weights, const Names& regions, const Path& source);

}  // namespace candle
