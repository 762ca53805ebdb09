#pragma once

#include <vector>

namespace candle {

struct Connectome;

/// A connectome laid out for the inner loop. Regions of about as many inputs are taken `width` at a time and
/// padded with links of no weight, so that their sums are independent chains of one length.
struct LinkTable {
  /// `offset` is where the source's firing is, in values from the present step's first region.
  struct alignas(8) Link {
    int offset = 0;
    float weight = 0;
  };

  /// Firing is kept as [steps, regions, `values_per_region`].
  LinkTable(const Connectome& connectome, int width, int values_per_region);

  std::vector<int> target;       ///< [groups, width]; one past the last region where a group is not full
  std::vector<int> group_start;  ///< in `links`, and their end
  std::vector<Link> links;       ///< for each group, [inputs, width]
  int history = 1;               ///< the steps that links reach, the present one included
};

}  // namespace candle
