#include "scoring.hpp"

#include <algorithm>

#include "candle/metrics/localisation.hpp"
#include "candle/metrics/overlap.hpp"

namespace candle {
namespace {

std::string f1_name(int tenth) { return fmt::format("f1_iou_0.{}", tenth); }

Names metrics_of(Experiment experiment) {
  if (experiment == Experiment::stimulation) return {"peak_mm", "dispersion_mm"};
  if (experiment == Experiment::resection) return {"hd95_mm", "centroid_mm", "dice", "peak_mm"};
  Names names = {"dice", "hd95_mm", "centroid_mm", "peak_mm", "waveform_error", "empty_without_source"};
  for (int tenth = 1; tenth < tenths; ++tenth) names.push_back(f1_name(tenth));
  return names;
}

std::map<std::string, double> measure(const Sample& sample, const Estimate& estimate,
                                      const std::vector<int>& active) {
  const Points& positions = sample.problem.position;
  if (sample.site) {
    const Vector strength = at_peak_time(estimate);
    return {{"peak_mm", peak_distance(strength, positions, {*sample.site}) / millimetre},
            {"dispersion_mm", spatial_dispersion(strength, positions, *sample.site) / millimetre}};
  }
  const std::vector<int>& sources = sample.sources;
  if (sources.empty()) return {{"empty_without_source", active.empty() ? 1 : 0}};
  Points targets;
  for (const int region : sources) targets.push_back(positions[region]);
  std::map<std::string, double> values = {
      {"dice", dice(sources, active)},
      {"hd95_mm", hausdorff_95(sources, active, positions) / millimetre},
      {"centroid_mm", centroid_distance(sources, active, positions) / millimetre},
      {"peak_mm", peak_distance(estimate.map, positions, targets) / millimetre}};
  if (sample.activity.cols() == estimate.activity.cols())
    values["waveform_error"] = waveform_error(sample.activity(sources, Eigen::placeholders::all),
                                              estimate.activity(sources, Eigen::placeholders::all));
  // In whole numbers, so that an overlap of exactly a threshold does not exceed it by rounding.
  const Index shared =
      std::ranges::count_if(sources, [&](int region) { return std::ranges::binary_search(active, region); });
  const Index either = std::ssize(sources) + std::ssize(active) - shared;
  for (int tenth = 1; tenth < tenths; ++tenth)
    values[f1_name(tenth)] = tenths * shared > tenth * either ? 1 : 0;
  return values;
}

Calibration calibration_of(const Vector& probability, const std::vector<int>& sources) {
  Calibration counts = Calibration::Zero();
  for (int region = 0; region < probability.size(); ++region)
    counts.col(std::clamp(static_cast<int>(tenths * probability[region]), 0, tenths - 1)) +=
        Eigen::Array3d(1, probability[region], std::ranges::binary_search(sources, region) ? 1 : 0);
  return counts;
}

}  // namespace

Vector at_peak_time(const Estimate& estimate) {
  Index region = 0;
  Index time = 0;
  estimate.activity.cwiseAbs().maxCoeff(&region, &time);
  return estimate.activity.col(time).cwiseAbs();
}

Estimate run_as_tuned(Contest& contest, const Contender& contender, const Choice& choice,
                      const Sample& sample) {
  Estimate estimate = contest.run(contender, choice.settings);
  estimate.active = choice.rule.apply(estimate, sample.problem.neighbours);
  return estimate;
}

Results score(const World& world, const SampleSet& set, const std::vector<Contender>& contenders,
              const Tuned& tuned) {
  const Names metrics = metrics_of(set.condition.experiment);
  // A contender's values are its metrics, the same by Otsu's rule, and its calibration.
  const Index count = std::ssize(metrics);
  const Index width = 2 * count + Calibration::SizeAtCompileTime;
  const auto store = [&](const std::map<std::string, double>& measured, double* values) {
    for (Index metric = 0; metric < count; ++metric)
      if (const auto found = measured.find(metrics[metric]); found != measured.end())
        values[metric] = found->second;
  };
  Outcomes outcomes = for_each_sample(
      world, set, "Scoring:", width * std::ssize(contenders),
      [&](const Sample& sample, std::span<double> all) {
        Contest contest(sample);
        for (size_t index = 0; index < contenders.size(); ++index) {
          double* values = &all[index * width];
          const Estimate estimate =
              run_as_tuned(contest, contenders[index], tuned.of(sample.labels.subject)[index], sample);
          store(measure(sample, estimate, estimate.active), values);
          if (!estimate.probability || sample.site) continue;
          store(measure(sample, estimate, pool_over_time(estimate.activity).active), values + count);
          Calibration::Map(values + 2 * count) = calibration_of(*estimate.probability, sample.sources);
        }
      });

  Results results{.condition = set.condition,
                  .metrics = metrics,
                  .samples = std::move(outcomes.labels),
                  .methods = {},
                  .skipped = std::move(outcomes.skipped),
                  .tuned = tuned};
  for (Index index = 0; index < std::ssize(contenders); ++index) {
    const auto values = outcomes.values.middleRows(index * width, width);
    const std::string& name = contenders[index].name;
    results.methods.push_back({.name = name, .values = values.topRows(count)});
    const Eigen::ArrayXXd counts = values.bottomRows(Calibration::SizeAtCompileTime);
    if (counts.hasNaN()) continue;
    if (set.condition.experiment == Experiment::simulated)
      results.methods.back().calibration = counts.rowwise().sum().reshaped(3, tenths);
    results.methods.push_back({.name = name + " (Otsu)", .values = values.middleRows(count, count)});
  }
  return results;
}

}  // namespace candle
