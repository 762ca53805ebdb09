#include "summary.hpp"

#include <algorithm>
#include <cmath>

namespace candle {
namespace {

/// Samples that count as one observation.
using Unit = std::vector<Index>;

/// A level's place in order, and its name.
using Level = std::pair<int, std::string>;

struct Breakdown {
  const char* by;
  std::function<std::optional<Level>(const Labels&)> level_of;
};

Breakdown by_text(const char* by, std::string Labels::* label) {
  return {by, [label](const Labels& labels) { return Level(0, labels.*label); }};
}

/// A bin holds its lower edge.
Breakdown by_bins(const char* by, double Labels::* label, const std::vector<int>& edges) {
  return {by, [=](const Labels& labels) -> std::optional<Level> {
            if (std::isnan(labels.*label)) return std::nullopt;
            const auto bin = static_cast<int>(
                std::ranges::count_if(edges, [&](int edge) { return labels.*label >= edge; }));
            if (bin == 0) return Level(bin, fmt::format("<{}", edges.front()));
            if (bin == std::ssize(edges)) return Level(bin, fmt::format("{}+", edges.back()));
            return Level(bin, fmt::format("{} to {}", edges[bin - 1], edges[bin]));
          }};
}

std::vector<Breakdown> breakdowns_of(Experiment experiment) {
  const Breakdown depth = by_bins("depth_mm", &Labels::depth_mm, {0, 10, 20, 30, 45});
  if (experiment == Experiment::resection) return {by_text("subject", &Labels::subject)};
  if (experiment == Experiment::stimulation) return {depth, by_text("subject", &Labels::subject)};
  return {by_bins("snr_db", &Labels::snr_db, {0, 5, 10, 15, 20, 30}), depth,
          by_bins("extent_cm2", &Labels::extent_cm2, {0, 10, 25, 50, 100}),
          by_text("scenario", &Labels::scenario), by_text("noise", &Labels::noise)};
}

std::vector<Unit> units_of(const Results& results, const std::vector<Index>& samples, bool by_subject) {
  std::map<std::string, Unit> groups;
  for (const Index sample : samples) {
    const Labels& labels = results.samples[sample];
    groups[by_subject ? labels.subject : labels.name].push_back(sample);
  }
  std::vector<Unit> units;
  for (auto& [name, unit] : groups) units.push_back(std::move(unit));
  return units;
}

Eigen::ArrayXd unit_means(const MethodScores& method, Index metric, const std::vector<Unit>& units) {
  Eigen::ArrayXd means(units.size());
  for (Index unit = 0; unit < means.size(); ++unit) means[unit] = method.values(metric, units[unit]).mean();
  return means;
}

std::vector<double> present(const Eigen::ArrayXd& values) {
  std::vector<double> kept;
  std::ranges::copy_if(values, std::back_inserter(kept), [](double value) { return !std::isnan(value); });
  return kept;
}

std::vector<Cell> compare(const Results& results, const std::string& reference, Index metric,
                          const std::vector<Unit>& units) {
  const Eigen::ArrayXd theirs =
      unit_means(*std::ranges::find(results.methods, reference, &MethodScores::name), metric, units);
  std::vector<Cell> cells;
  std::vector<double> p_values;
  for (const MethodScores& method : results.methods) {
    const Eigen::ArrayXd means = unit_means(method, metric, units);
    Cell& cell = cells.emplace_back();
    const std::vector<double> values = present(means);
    cell.count = static_cast<int>(values.size());
    if (!values.empty()) cell.mean = mean_of(values);
    if (const auto differences = present(means - theirs); method.name != reference && differences.size() > 1)
      p_values.push_back(cell.p = wilcoxon_p(differences));
  }
  const std::vector<double> corrected = holm_corrected(p_values);
  for (auto next = corrected.begin(); Cell& cell : cells)
    if (!std::isnan(cell.p)) cell.holm_p = *next++;
  return cells;
}

}  // namespace

Summary summarise(Results results, const std::string& reference) {
  std::vector<Breakdown> breakdowns = breakdowns_of(results.condition.experiment);
  breakdowns.insert(breakdowns.begin(), {"all", [](const Labels&) { return Level(0, "all"); }});
  std::vector<Stratum> strata;
  for (const Breakdown& breakdown : breakdowns) {
    std::map<Level, std::vector<Index>> levels;
    for (Index sample = 0; sample < std::ssize(results.samples); ++sample)
      if (const auto level = breakdown.level_of(results.samples[sample])) levels[*level].push_back(sample);
    const bool by_subject =
        results.condition.experiment != Experiment::simulated && std::string_view(breakdown.by) != "subject";
    for (const auto& [level, samples] : levels) {
      const std::vector<Unit> units = units_of(results, samples, by_subject);
      strata.push_back({.by = breakdown.by, .level = level.second, .cells = {}});
      for (Index metric = 0; metric < std::ssize(results.metrics); ++metric)
        strata.back().cells.push_back(compare(results, reference, metric, units));
    }
  }
  return {.results = std::move(results), .reference = reference, .strata = std::move(strata)};
}

}  // namespace candle
