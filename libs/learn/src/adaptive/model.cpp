#include "adaptive/model.hpp"

#include <torch/types.h>
#include <torch/utils.h>

#include "adaptive/discs.hpp"
#include "adaptive/kernels.hpp"
#include "operators.hpp"

namespace candle::adaptive {
namespace {

constexpr Size filters = Measures::filters;
constexpr Size reach = 16;  // of a filter, in samples to either side
constexpr Size wave_count = 48;

/// A middle, a low and a high band, which add up to the signal.
at::Tensor first_taps() {
  const at::Tensor time = torch::arange(-reach, reach + 1, at::kFloat);
  const auto smoothing = [&](double width) { return (time.square() / (-2 * width * width)).softmax(0); };
  return at::cat(
      {1.5 * (smoothing(1.2) - 0.6 * smoothing(4)), smoothing(4), smoothing(0.3) - smoothing(1.2)});
}

/// How the weighted residual of each slice, x S^-1 x, is spread over the filters and the modes.
at::Tensor slice_fit(const Scene& scene, const Evidence& evidence, const at::Tensor& samples,
                     const Belief& belief) {
  const Size measured = evidence.responses.size(1);
  const at::Tensor data = samples.narrow(1, 0, measured);
  const at::Tensor whitened = evidence.whitened.narrow(1, 0, measured);
  const at::Tensor depth = scene.mode_depth - scene.mode_depth.mean();
  const at::Tensor shapes =
      at::stack({at::ones_like(depth), depth, depth.square() - depth.square().mean()}, 1) / depth.size(0);
  const at::Tensor spread = (data * whitened).matmul(shapes).unflatten(1, {-1, filters}).mean(1);
  const at::Tensor level = spread.narrow(2, 0, 1).clamp_min(0) + 0.01;
  const at::Tensor residual =
      whitened.square().mean(2).unflatten(1, {-1, filters}).mean(1) / evidence.precision.mean(1, true) + 0.01;
  const at::Tensor logs = at::cat({residual.mean(1, true), residual, level.flatten(1)}, 1).log();
  return at::cat({logs, (spread.narrow(2, 1, 2) / level).flatten(1).clamp(-3, 3),
                  belief.log_levels.expand({logs.size(0), 2}) / 2, 5 * belief.tilt.expand({logs.size(0), 1})},
                 1)
      .unsqueeze(2);
}

/// The likeliest regions, ascending: more of them where the survey is in doubt.
at::Tensor candidates_by(const at::Tensor& logits, Size most) {
  constexpr double least_logit = -4.4;
  constexpr Size fewest = 112;
  constexpr Size lanes = 16;
  const Size likely = (logits.gt(least_logit).sum().item<Size>() + lanes - 1) / lanes * lanes;
  return std::get<0>(
      std::get<1>(logits.topk(std::min({std::max(likely, fewest), most, logits.size(0)}))).sort());
}

/// The covariance that the survey's prior gives once its peaks are cut off.
at::Tensor background_covariance(const Patches& patches, const at::Tensor& log_variance,
                                 const at::Tensor& noise) {
  const at::Tensor kinds = log_variance.view({2, -1});
  const at::Tensor cut = kinds.clamp_max(std::get<0>(kinds.median(1, true)) + 0.5).exp_().flatten();
  return product(patches.columns() * cut, patches.columns().t()) + noise;
}

/// In the estimate of the filtered signal, which is all that has been measured.
at::Tensor disc_fit(Discs& discs, const Patches& patches, const Evidence& evidence, const at::Tensor& samples,
                    const Belief& belief) {
  const at::NoGradGuard no_gradients;
  const at::Tensor activity = patches.activity(evidence.responses * belief.log_variance.exp().unsqueeze(1));
  return discs.fit(samples.narrow(1, 0, activity.size(1)).flatten(0, 1), activity.flatten(0, 1),
                   belief.logits.sigmoid());
}

}  // namespace

Model::Model(const Config& config) : settings_(config) {
  taps_ =
      settings_.filters
          ? register_parameter("taps", first_taps())
          : register_buffer("taps", torch::arange(-reach, reach + 1).eq(0).repeat(filters).to(at::kFloat));
  if (settings_.places) waves_ = register_module("waves", std::make_shared<Dense>(3, wave_count, 3));
  place_ =
      register_module("place", std::make_shared<Dense>(settings_.places ? wave_count : Cortex::trait_count,
                                                       settings_.region_width, 0.3));
  const int rounds = settings_.survey_rounds + settings_.focus_rounds;
  for (int round = 0; round < rounds; ++round) {
    const bool is_survey = round < settings_.survey_rounds;
    // The search starts from the estimate, so it comes late.
    const bool takes_discs = settings_.discs && !is_survey && (round == rounds - 1 || round == rounds - 3);
    (is_survey ? survey_ : focus_)
        .push_back(register_module(fmt::format("round{}", round),
                                   std::make_shared<Round>(settings_, is_survey, takes_discs)));
  }
  constexpr Size verdict_width = 48;
  summary_ = register_module(
      "summary",
      std::make_shared<Dense>(2 * settings_.region_width + 4 + Observation::fact_count, verdict_width));
  verdict_ = register_module("verdict", std::make_shared<Dense>(verdict_width, 1, 0.1));
}

at::Tensor Model::filtered(const at::Tensor& signal) const {
  const Size whole = (signal.size(0) + settings_.slice - 1) / settings_.slice * settings_.slice;
  const at::Tensor stretches = at::constant_pad_nd(signal, {0, 0, reach, reach + whole - signal.size(0)})
                                   .unfold(0, 2 * reach + 1, 2)
                                   .transpose(1, 2);
  return operators_for(signal).dense({stretches}, taps_.view({filters, -1}), signal.new_zeros(filters),
                                     false);
}

Belief Model::first_belief(const Scene& scene) const {
  const at::Tensor& traits = scene.cortex.traits;
  const Size regions = traits.size(2);
  return {
      .log_variance = at::cat({traits.new_full({1, regions}, -0.3), traits.new_full({1, regions}, -2.5)}, 1),
      .log_noise = traits.new_full({1, scene.noise_columns.size(1)}, -3.2),
      .log_levels = traits.new_zeros({1, 2}),
      .tilt = traits.new_zeros({1}),
      .slice_state = traits.new_zeros({1, settings_.slice_width, 1}),
      .region_state = (*place_)({waves_ ? (*waves_)({traits.narrow(1, 0, 3)}).sin() : traits}),
      .logits = traits.new_zeros({1, 1, regions}),
      .any_logit = {}};
}

Patches Model::patches_of(const Cortex& cortex, const Belief& belief, int hops) const {
  constexpr double least_membership = 0.02;
  if (!settings_.patch_shapes) return {cortex, at::ones_like(belief.logits), 1};
  return {cortex, belief.logits.detach().sigmoid() + least_membership, hops};
}

Observation Model::observe(const Scene& scene, const Cortex& cortex, const Patches& patches,
                           const Evidence& evidence, const at::Tensor& samples, const at::Tensor& facts,
                           const Belief& belief) const {
  const Size regions = cortex.lead.size(1);
  Observation seen{.scene = scene,
                   .cortex = cortex,
                   .alone = {},
                   .in_step = {},
                   .noise = {},
                   .shape_fit = {},
                   .slice_fit = {},
                   .facts = facts};
  {
    const at::NoGradGuard no_gradients;
    // The sources' own polarity is unknown, so skewness is taken relative to that of the strongest.
    const at::Tensor features = evidence.features.tensor_data();
    const at::Tensor skew = features.narrow(1, Measures::skew, filters);
    const at::Tensor own = features.narrow(2, 0, regions);
    const at::Tensor strength = (own.select(1, Measures::surprise) + 3 * own.select(1, Measures::share))
                                    .mul_(1.5)
                                    .flatten()
                                    .softmax(0);
    const at::Tensor lean = skew.narrow(2, 0, regions).transpose(0, 1).flatten(1).mv(strength);
    skew.mul_(settings_.polarity ? lean.mul_(3).tanh_().unsqueeze(1) : lean.new_zeros({1}));
    seen.shape_fit = patches.fit(evidence, belief.log_variance);
    if (!settings_.patch_shapes) seen.shape_fit.zero_();
    seen.slice_fit = slice_fit(scene, evidence, samples, belief);
  }
  const auto kinds =
      evidence.features.split_with_sizes({regions, regions, evidence.features.size(2) - 2 * regions}, 2);
  seen.alone = kinds[0];
  seen.in_step = kinds[1];
  seen.noise = kinds[2];
  return seen;
}

at::Tensor Model::any_logit(const Belief& belief, const at::Tensor& facts) const {
  // From the expected number of sources to the likeliest one.
  const at::Tensor powers = torch::tensor({1.0F, 2.0F, 4.0F, 8.0F}, facts.options()).view({1, -1, 1});
  const at::Tensor counts = (at::log_sigmoid(belief.logits.detach()) * powers).logsumexp(2, true) / powers;
  const at::Tensor pooled = operators_for(facts).pool(belief.region_state).over_regions;
  return belief.any_logit + 2 * (*verdict_)({(*summary_)({pooled, counts, facts})}).squeeze();
}

Model::Output Model::forward(const Scene& scene, const at::Tensor& signal) const {
  const Operators& run = operators_for(signal);
  const Size rank = signal.size(1);
  const Size regions = scene.cortex.lead.size(1);
  const at::Tensor unscaled = filtered(signal);
  const at::Tensor bands = unscaled * (unscaled.square().mean() + 1e-12).rsqrt();
  const auto facts_with = [&](Size regions_in_view) {
    const auto fact = [&](Size count, Size usual) {
      return signal.new_full({1, 1, 1},
                             std::log(static_cast<double>(count) / static_cast<double>(usual)) / 2);
    };
    return at::cat({scene.facts, fact(signal.size(0), 125), fact(regions_in_view, regions)}, 1);
  };
  at::Tensor facts = facts_with(regions);
  Belief belief = first_belief(scene);
  const auto tilted = [&](const at::Tensor& samples) {
    return samples * (belief.tilt * scene.mode_depth).exp();
  };
  Output output;

  const Cortex& cortex = scene.cortex;
  const at::Tensor thinned = bands.slice(0, 0, bands.size(0), 2).reshape({1, -1, rank});
  const at::Tensor no_base = signal.new_zeros({1, rank, rank});
  constexpr int survey_hops = 2;
  for (const auto& round : survey_) {
    const Patches patches = patches_of(cortex, belief, survey_hops);
    const at::Tensor samples = tilted(thinned);
    const Evidence evidence =
        run.weigh(at::cat({patches.columns(), scene.noise_columns}, 1),
                  at::cat({belief.log_variance, belief.log_noise}, 1), no_base, samples, samples.size(1));
    round->update(observe(scene, cortex, patches, evidence, samples, facts, belief), belief);
    output.survey_logits.push_back(belief.logits);
  }

  // The other regions keep the survey's prior, as a background of which only the level may change.
  const at::Tensor all_logits = belief.logits.flatten();
  output.candidates = candidates_by(all_logits.detach(), settings_.candidates);
  const at::Tensor& chosen = output.candidates;
  const at::Tensor own_columns = at::cat({chosen, chosen + regions});
  const Patches wide_patches = patches_of(cortex, belief, survey_hops);
  const at::Tensor background_map = wide_patches.activity(
      (wide_patches.columns() * belief.log_variance.exp().index_fill(1, own_columns, 0)).unsqueeze(0))[0];
  const at::Tensor fixed_parts =
      at::stack({product(background_map, cortex.lead.t()),
                 (scene.noise_columns * belief.log_noise.exp()).mm(scene.noise_columns.t())})
          .flatten(1);

  std::optional<Discs> discs;
  if (settings_.discs) {
    const at::NoGradGuard no_gradients;
    discs.emplace(
        scene, chosen,
        background_covariance(wide_patches, belief.log_variance, fixed_parts[1].view({rank, rank})));
  }

  facts = facts_with(chosen.size(0));
  const Cortex focus = cortex.part(chosen);
  const at::Tensor sliced = bands.view({-1, settings_.slice / 2 * filters, rank});
  const Size slices = sliced.size(0);
  belief.log_variance = belief.log_variance.index_select(1, own_columns).expand({slices, -1});
  belief.log_levels = belief.log_levels.expand({slices, -1});
  for (at::Tensor* state : {&belief.slice_state, &belief.region_state, &belief.logits})
    *state = state->index_select(2, chosen);
  constexpr int focus_hops = 4;
  for (const auto& round : focus_) {
    const Patches patches = patches_of(focus, belief, focus_hops);
    // The last round's prior also gives the estimate, from the signal as it came.
    const bool is_last = round == focus_.back();
    const Size padding = slices * settings_.slice - signal.size(0);
    const at::Tensor samples = tilted(
        is_last
            ? at::cat({sliced, at::constant_pad_nd(signal, {0, 0, 0, padding}).view({slices, -1, rank})}, 1)
            : sliced);
    const at::Tensor levels = belief.log_levels.exp();
    const Evidence evidence =
        run.weigh(patches.columns(), belief.log_variance, levels.mm(fixed_parts).view({slices, rank, rank}),
                  samples, sliced.size(1));
    if (is_last) {
      const at::Tensor whitened = evidence.whitened.narrow(1, sliced.size(1), settings_.slice);
      const at::Tensor own =
          patches.activity(product(whitened.flatten(0, 1), patches.columns()).unflatten(0, {slices, -1}) *
                           belief.log_variance.exp().unsqueeze(1));
      output.activity =
          product((whitened * levels.narrow(1, 0, 1).unsqueeze(2)).flatten(0, 1), background_map)
              .index_add(1, chosen, own.flatten(0, 1))
              .narrow(0, 0, signal.size(0));
    }
    Observation seen = observe(scene, focus, patches, evidence, samples, facts, belief);
    if (round->takes_discs())
      seen.shape_fit = at::cat({seen.shape_fit, disc_fit(*discs, patches, evidence, samples, belief)}, 1);
    round->update(seen, belief);
    output.focus_logits.push_back(belief.logits);
  }
  output.logits = all_logits.index_copy(0, chosen, belief.logits.flatten());
  output.any_logit = any_logit(belief, facts);
  return output;
}

std::pair<at::Tensor, double> standardised_modes(const Staging& staging, const ConstMatrixView& eeg) {
  const Eigen::MatrixXd modes = multiply(staging.to_modes, eeg).cast<double>();
  const double deviation = modes.norm() / std::sqrt(modes.size());
  return {to_tensor((modes.transpose() / (deviation > 0 ? deviation : 1)).cast<float>()), deviation};
}

}  // namespace candle::adaptive
