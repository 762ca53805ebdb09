#include "tuning.hpp"

#include <algorithm>
#include <utility>

#include "candle/metrics/localisation.hpp"
#include "candle/metrics/overlap.hpp"
#include "scoring.hpp"

namespace candle {

std::vector<int> ActiveRule::apply(const Estimate& estimate, const Neighbours& neighbours) const {
  std::vector<int> active;
  if (share == 0) active = estimate.active;
  const double threshold = share * estimate.map.maxCoeff();
  for (int region = 0; share > 0 && region < estimate.map.size(); ++region)
    if (estimate.map[region] > threshold) active.push_back(region);
  for (int ring = 0; ring < rings; ++ring) {
    std::vector<char> chosen(estimate.map.size());
    for (const int region : active) {
      chosen[region] = 1;
      for (const int other : neighbours[region]) chosen[other] = 1;
    }
    active.clear();
    for (int region = 0; region < estimate.map.size(); ++region)
      if (chosen[region] != 0) active.push_back(region);
  }
  return active;
}

std::string ActiveRule::describe() const {
  return share == 0 ? "its own" : fmt::format("{} of the maximum", share);
}

Trials::Trials(const World& world, const SampleSet& set, const std::vector<Contender>& contenders)
    : rules_(1) {
  if (set.condition.experiment != Experiment::stimulation) {
    rules_.clear();
    for (const int rings : {0, 1, 2})
      for (const double share :
           {0.0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95})
        rules_.push_back({.share = share, .rings = rings});
  }
  size_t width = 0;
  for (const Contender& contender : contenders) {
    grids_.push_back(contender.is_classical() ? tuning_grid(contender.name) : std::vector<MethodSettings>(1));
    width += grids_.back().size() * rules_.size();
  }
  outcomes_ = for_each_sample(
      world, set, "Tuning:", static_cast<Index>(width), [&](const Sample& sample, std::span<double> merits) {
        std::ranges::fill(merits, 0);
        if (sample.sources.empty()) return;
        Contest contest(sample);
        auto next = merits.begin();
        for (size_t index = 0; index < contenders.size(); ++index)
          for (const MethodSettings& settings : grids_[index]) {
            auto merit = std::exchange(next, next + std::ssize(rules_));
            if (contenders[index].is_stored()) continue;
            const Estimate estimate = contest.run(contenders[index], settings);
            if (estimate.probability) continue;
            for (const ActiveRule& rule : rules_)
              *merit++ = sample.site
                             ? -peak_distance(at_peak_time(estimate), sample.problem.position, {*sample.site})
                             : dice(sample.sources, rule.apply(estimate, sample.problem.neighbours));
          }
      });
}

Choices Trials::best(const std::optional<std::string>& left_out) const {
  Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(outcomes_.values.rows());
  for (Index sample = 0; sample < outcomes_.values.cols(); ++sample)
    if (outcomes_.labels[sample].subject != left_out) totals += outcomes_.values.col(sample);
  Choices choices;
  const double* first = totals.data();
  for (const auto& grid : grids_) {
    const std::span merits(first, grid.size() * rules_.size());
    const auto best = std::ranges::max_element(merits);
    const size_t place = best - merits.begin();
    const bool undecided = *best == std::ranges::min(merits);
    choices.push_back(
        undecided ? Choice()
                  : Choice{.settings = grid[place / rules_.size()], .rule = rules_[place % rules_.size()]});
    first += merits.size();
  }
  return choices;
}

}  // namespace candle
