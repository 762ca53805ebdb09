#pragma once

#include <span>

#include "adaptive/operator_sets.hpp"
#include "candle/geometry/merge_regions.hpp"
#include "candle/head/problem.hpp"

namespace candle::adaptive {

/// Regions and how they lie to each other.
struct Cortex {
  static constexpr std::int64_t trait_count = 5;

  /// Links to regions that are left out are dropped, as if those had nothing to say.
  [[nodiscard]] Cortex part(const at::Tensor& chosen) const;

  at::Tensor lead;    ///< [rank, regions], whose squares sum to the rank
  at::Tensor traits;  ///< [1, 5, regions]: distance from the midline, place forward and up, ln gain, ln area
  Graph touching;     ///< on the surface
  Graph near;         ///< in space
  Graph opposite;     ///< in the other hemisphere
};

/// All that the network knows of a head and its sensors. Signals are in the gain's own strongest modes.
struct Scene {
  static constexpr std::int64_t fact_count = 6;
  static constexpr size_t tensor_count = 13;

  static Scene unpack(std::span<const at::Tensor> tensors);
  [[nodiscard]] std::vector<at::Tensor> pack() const;

  Cortex cortex;
  at::Tensor positions;      ///< [regions, 3]
  at::Tensor noise_columns;  ///< [rank, modes and then channels]
  at::Tensor noise_traits;   ///< [1, 2, the same]: whether it is a mode, and then its `mode_depth`
  at::Tensor mode_depth;     ///< [rank]: ln of a mode's gain over the first's
  at::Tensor facts;  ///< [1, 6, 1]: the sizes, and whether there is MEG, a covariance or only a template
};

/// A problem, reduced to what the network takes.
struct Staging {
  static constexpr Index most_modes = 64;
  static constexpr int most_regions = 1300;

  explicit Staging(const Problem& problem);

  Scene scene;
  Matrix to_modes;      ///< [rank, channels]: takes the problem's gain to the scene's lead
  RegionGroups groups;  ///< the problem's regions in each of the scene's
};

}  // namespace candle::adaptive
