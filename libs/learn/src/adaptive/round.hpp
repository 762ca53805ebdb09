#pragma once

#include "adaptive/patches.hpp"
#include "adaptive/settings.hpp"
#include "network.hpp"

namespace candle::adaptive {

/// A dense layer over features that may be shared by all slices or all regions.
class Dense : public Layer {
 public:
  /// With a `gain`, it has no activation, and starts that much smaller than its input.
  Dense(std::int64_t inputs, std::int64_t outputs, std::optional<double> gain = {});

  /// `fixed` is added to the weights.
  at::Tensor operator()(const std::vector<at::Tensor>& inputs, const at::Tensor& fixed = {}) const;

 private:
  bool activates_;
  at::Tensor weights_, bias_;
};

/// What the rounds hand on.
struct Belief {
  at::Tensor log_variance;  ///< [slices, 2 regions], of the columns of `Patches`
  at::Tensor log_noise;     ///< [1, noise columns]
  at::Tensor log_levels;    ///< [slices, 2]: factors on the background and on the noise
  at::Tensor tilt;  ///< [1]: how much the weak modes are raised, as a skull that conducts less would need
  at::Tensor slice_state;   ///< [slices, width, regions]
  at::Tensor region_state;  ///< [1, width, regions]
  at::Tensor logits;        ///< [1, 1, regions]: that each is a source
  at::Tensor any_logit;     ///< that there is a source at all
};

/// What a round has to go by.
struct Observation {
  static constexpr std::int64_t fit_count = 16;
  static constexpr std::int64_t fact_count = Scene::fact_count + 2;

  const Scene& scene;
  const Cortex& cortex;
  at::Tensor alone, in_step;  ///< features of each kind of column
  at::Tensor noise;           ///< likewise of the noise columns, in the survey
  at::Tensor shape_fit;       ///< of `Patches`, and then of `Discs` if the round takes that
  at::Tensor
      slice_fit;     ///< [slices, 16, 1]: how well the covariance fits, the first being the residual's level
  at::Tensor facts;  ///< the scene's, the window's length and the share of the regions that is in view
};

/// The learned part of one update of the prior.
class Round : public Layer {
 public:
  Round(const Settings& settings, bool is_survey, bool takes_discs);

  [[nodiscard]] bool takes_discs() const { return takes_discs_; }

  void update(const Observation& seen, Belief& belief) const;

 private:
  struct RegionBlock {
    std::shared_ptr<Dense> own, mixed, change;
  };

  std::shared_ptr<Dense> add(const std::string& name, std::int64_t inputs, std::int64_t outputs,
                             std::optional<double> gain = {});

  /// Returns what was pooled over the regions.
  at::Tensor update_regions(const Observation& seen, const at::Tensor& over_slices, Belief& belief) const;

  Settings settings_;
  bool is_survey_, takes_discs_;
  std::vector<RegionBlock> blocks_;
  std::shared_ptr<Dense> own_, mixed_, variance_, logit_, slice_, levels_, noise_, noise_variance_;
  at::Tensor classical_step_, noise_kept_;
};

}  // namespace candle::adaptive
