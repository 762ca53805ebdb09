#include "adaptive/round.hpp"

#include <torch/types.h>

#include "adaptive/discs.hpp"
#include "adaptive/kernels.hpp"

namespace candle::adaptive {
namespace {

constexpr Size measures = Measures::count;
constexpr Size small_width = 32;

}  // namespace

Dense::Dense(Size inputs, Size outputs, std::optional<double> gain)
    : activates_(!gain),
      weights_(add_weights("weights", outputs, inputs, gain.value_or(1.2) / std::sqrt(inputs))),
      bias_(add_constants("bias", outputs, 0)) {}

at::Tensor Dense::operator()(const std::vector<at::Tensor>& inputs, const at::Tensor& fixed) const {
  return operators_for(weights_).dense(inputs, fixed.defined() ? weights_ + fixed : weights_, bias_,
                                       activates_);
}

std::shared_ptr<Dense> Round::add(const std::string& name, Size inputs, Size outputs,
                                  std::optional<double> gain) {
  return register_module(name, std::make_shared<Dense>(inputs, outputs, gain));
}

Round::Round(const Settings& settings, bool is_survey, bool takes_discs)
    : settings_(settings), is_survey_(is_survey), takes_discs_(takes_discs) {
  const Size width = settings.slice_width;
  const Size wide = settings.region_width;
  const Size facts = Observation::fact_count;
  const Size shape_fits = Patches::fit_count + (takes_discs ? Discs::fit_count : 0);
  own_ = add("own", 2 * measures + width + Observation::fit_count + facts, width);
  for (int block = 0; block < (is_survey ? 1 : settings.region_blocks); ++block) {
    const std::string name = fmt::format("region{}_", block);
    const Size news = block > 0 ? 0 : (is_survey ? 1 : 2) * width + shape_fits + Cortex::trait_count + facts;
    blocks_.push_back({.own = add(name + "own", wide + news, wide),
                       .mixed = add(name + "mixed", 4 * wide, wide),
                       .change = add(name + "change", wide, wide, 0.5)});
  }
  mixed_ = add("mixed", 4 * width + wide, width);
  variance_ = add("variance", 2 * measures + width, 2, 0.1);
  logit_ = add("logit", wide, 1, 0.1);
  slice_ = add("slice", 2 * width + 2 * wide + Observation::fit_count + facts, small_width);
  levels_ = add("levels", small_width, 4, 0.05);
  if (is_survey && settings.noise_structure) {
    noise_ = add("noise", measures + 2 + small_width, small_width / 2);
    noise_variance_ = add("noise_variance", measures + small_width / 2, 1, 0.05);
    noise_kept_ = register_buffer("noise_kept", torch::zeros({1, measures + small_width / 2}));
    noise_kept_[0][Measures::prior] = 3;
  }

  // MacKay's update is ln variance += surprise. A slice has too few samples to take all of that step.
  classical_step_ = register_buffer("classical_step", torch::zeros({2, 2 * measures + width}));
  for (const int kind : {0, 1}) {
    classical_step_[kind][kind * measures + Measures::prior] = 3;
    classical_step_[kind][kind * measures + Measures::surprise] = is_survey ? 1 : 0.7;
  }
}

at::Tensor Round::update_regions(const Observation& seen, const at::Tensor& over_slices,
                                 Belief& belief) const {
  const Operators& run = operators_for(over_slices);
  const Cortex& cortex = seen.cortex;
  const Size quarter = settings_.region_width / 4;
  const std::vector<Route> routes = {
      {.features = quarter, .graph = cortex.touching},
      {.features = quarter, .graph = cortex.touching, .hops = 3},
      {.features = quarter, .graph = cortex.near},
      {.features = quarter, .graph = settings_.mirror ? cortex.opposite : cortex.near}};
  at::Tensor overall;
  for (const RegionBlock& block : blocks_) {
    const at::Tensor own =
        overall.defined()
            ? (*block.own)({belief.region_state})
            : (*block.own)({belief.region_state, over_slices, seen.shape_fit, cortex.traits, seen.facts});
    overall = run.pool(own).over_regions;
    belief.region_state =
        belief.region_state + (*block.change)({(*block.mixed)({own, run.exchange(own, routes), overall})});
  }
  return overall;
}

void Round::update(const Observation& seen, Belief& belief) const {
  const Operators& run = operators_for(seen.alone);
  const Size width = settings_.slice_width;
  const at::Tensor own = (*own_)({seen.alone, seen.in_step, belief.slice_state, seen.slice_fit, seen.facts});
  const Pooled pooled = run.pool(own);
  const at::Tensor overall = update_regions(seen, is_survey_ ? own : pooled.over_slices, belief);

  std::vector<Route> routes = {{.features = width / 2, .graph = seen.cortex.touching}};
  if (is_survey_)
    routes.push_back({.features = width / 2, .graph = seen.cortex.near});
  else
    for (const int delay : {1, -1}) routes.push_back({.features = width / 4, .delay = delay});
  belief.slice_state = (*mixed_)({own, run.exchange(own, routes), belief.region_state, pooled.over_regions});
  belief.log_variance =
      (*variance_)({seen.alone, seen.in_step, belief.slice_state}, classical_step_).flatten(1).clamp(-8, 9);
  belief.logits = 2 * (*logit_)({belief.region_state}) - (is_survey_ ? 3.7 : 2.5);

  const at::Tensor slice = (*slice_)({pooled.over_regions, overall, seen.slice_fit, seen.facts});
  const auto changes = (*levels_)({slice}).squeeze(2).split_with_sizes({2, 2}, 1);
  const auto of_window = changes[1].mean(0).unbind();
  belief.any_logit = 2 + 2 * of_window[0];
  if (settings_.conductivity) belief.tilt = (belief.tilt + 0.1 * of_window[1]).clamp(-0.5, 0.5);
  const at::Tensor residual = seen.slice_fit.select(1, 0);
  if (!is_survey_) {
    belief.log_levels = (belief.log_levels + changes[0] + 0.4 * residual).clamp(-4, 4);
    return;
  }
  if (noise_)
    belief.log_noise =
        (*noise_variance_)({seen.noise, (*noise_)({seen.noise, seen.scene.noise_traits, slice})}, noise_kept_)
            .flatten(1);
  belief.log_noise = (belief.log_noise + changes[0].narrow(1, 1, 1) + 0.7 * residual).clamp(-9, 5);
}

}  // namespace candle::adaptive
