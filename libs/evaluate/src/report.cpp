#include "report.hpp"

#include <algorithm>

#include "candle/core/threads.hpp"
#include "candle/metrics/overlap.hpp"
#include "candle/report/chart.hpp"
#include "candle/report/cortex_strip.hpp"
#include "candle/report/page.hpp"
#include "tables.hpp"

namespace candle {
namespace {

constexpr size_t headline_metrics = 2;  // an experiment's first

/// What stands at one place on a chart's x axis: a cell for each method.
struct Column {
  std::string label;
  const std::vector<Cell>* cells;
};

Chart chart_of(const Results& results, const std::string& x_label, const std::string& y_label,
               const std::vector<Column>& columns) {
  Chart chart{.title = y_label + " by " + x_label, .x_label = x_label, .y_label = y_label, .series = {}};
  for (const Column& column : columns) chart.categories.push_back(column.label);
  for (size_t method = 0; method < results.methods.size(); ++method) {
    Series series{.name = results.methods[method].name, .x = {}, .y = {}};
    for (const Column& column : columns) {
      series.x.push_back(static_cast<double>(series.x.size()));
      series.y.push_back(column.cells->at(method).mean.value);
      series.error.push_back(column.cells->at(method).mean.error);
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

std::string label_title(const std::string& by) {
  if (by == "snr_db") return "SNR (dB)";
  if (by == "depth_mm") return "depth (mm)";
  return by == "extent_cm2" ? "extent (cm²)" : by;
}

/// Over the conditions that differ from the first in `factor` alone.
void chart_conditions(std::vector<Chart>& charts, std::span<const Summary> summaries, const char* name,
                      std::string Condition::* factor) {
  const Results& first = summaries.front().results;
  for (size_t metric = 0; metric < headline_metrics; ++metric) {
    std::vector<Column> columns;
    for (const Summary& summary : summaries)
      if (const std::string& level = summary.results.condition.*factor;
          columns.empty() || level != first.condition.*factor)
        columns.push_back({.label = level, .cells = &summary.overall().cells[metric]});
    if (columns.size() > 1)
      charts.push_back(chart_of(first, name, metric_title(first.metrics[metric]), columns));
  }
}

void chart_overlap_and_calibration(std::vector<Chart>& charts, const Summary& summary) {
  const Results& results = summary.results;
  std::vector<Column> thresholds;
  for (size_t metric = 0; metric < results.metrics.size(); ++metric)
    if (const std::string& name = results.metrics[metric]; name.starts_with("f1"))
      thresholds.push_back(
          {.label = name.substr(name.size() - 3), .cells = &summary.overall().cells[metric]});
  if (!thresholds.empty()) charts.push_back(chart_of(results, "IoU threshold", "F1", thresholds));

  Chart chart{.title = "Calibration",
              .x_label = "probability given",
              .y_label = "share that are sources",
              .series = {{.name = "ideal", .x = {0, 1}, .y = {0, 1}}}};
  for (const MethodScores& method : results.methods) {
    if (!method.calibration) continue;
    const Calibration shares = method.calibration->rowwise() / method.calibration->row(0);
    chart.series.push_back({.name = method.name,
                            .x = {shares.row(1).begin(), shares.row(1).end()},
                            .y = {shares.row(2).begin(), shares.row(2).end()}});
  }
  if (chart.series.size() > 1) charts.push_back(chart);
}

/// The labels that have more than one level, or that are the subject.
Names breakdowns_in(const Summary& summary) {
  Names found;
  for (const Stratum& stratum : summary.strata)
    if (!std::ranges::contains(found, stratum.by) &&
        (stratum.by == "subject" || std::ranges::count(summary.strata, stratum.by, &Stratum::by) > 1))
      found.push_back(stratum.by);
  return found;
}

void add_plots(Page& page, std::span<const Summary> summaries) {
  const Summary& first = summaries.front();
  std::vector<Chart> charts;
  chart_conditions(charts, summaries, "patterns", &Condition::patterns);
  chart_conditions(charts, summaries, "lead field", &Condition::lead_field);
  chart_conditions(charts, summaries, "channels", &Condition::channels);
  for (const std::string& by : breakdowns_in(first))
    for (size_t metric = 0; metric < headline_metrics; ++metric) {
      const std::string title = metric_title(first.results.metrics[metric]);
      page.add_paragraph(
          fmt::format("{} by {}; {}.", title, label_title(by), first.results.condition.title()));
      page.add_table(breakdown_table(first, by, metric));
      std::vector<Column> columns;
      for (const Stratum& stratum : first.strata)
        if (stratum.by == by && stratum.cells[metric][0].count > 0)
          columns.push_back({.label = stratum.level, .cells = &stratum.cells[metric]});
      if (by != "subject") charts.push_back(chart_of(first.results, label_title(by), title, columns));
    }
  chart_overlap_and_calibration(charts, first);
  if (charts.empty()) return;
  page.add_heading(fmt::format("Plots: {}", first.results.condition.experiment_name()));
  page.add_charts(charts);
}

void add_pictures(Page& page, const SampleSet& set, const Results& results,
                  const std::vector<Contender>& contenders, int count) {
  Names skipped;
  for (int index = 0; count > 0 && index < std::ssize(set.names); ++index) {
    const auto sample = load_or_skip(set, index, skipped);
    if (!sample || sample->sources.empty()) continue;
    --count;
    const Head head = sample->head ? *sample->head : set.stand_in_head(sample->problem);
    Names captions(contenders.size());
    Names pictures(contenders.size());
    parallel_for(std::ssize(contenders), [&](Index which) {
      Contest contest(*sample);
      const Estimate estimate =
          run_as_tuned(contest, contenders[which], results.tuned.of(sample->labels.subject)[which], *sample);
      captions[which] =
          contenders[which].name +
          (sample->site ? "" : fmt::format(", Dice {:.2f}", dice(sample->sources, estimate.active)));
      pictures[which] = draw_cortex_strip(head, estimate.map, estimate.active, sample->sources);
    });
    page.add_heading("On the cortex: " + sample->labels.name);
    page.add_paragraph(
        fmt::format("Blue is the truth. Over it lies each method's active set, from dark red to yellow at "
                    "its strongest. Views of {}: "
                    "left lateral and medial, from above and below, right medial and lateral.",
                    sample->head ? sample->head->subject : "the template, which stands in for the head"));
    page.add_strip(sample->site ? "The region nearest to the site" : "Truth",
                   draw_cortex_strip(head, {}, {}, sample->sources));
    for (size_t which = 0; which < contenders.size(); ++which)
      page.add_strip(captions[which], pictures[which]);
  }
}

}  // namespace

std::string report_page(const std::vector<SampleSet>& sets, const std::vector<Summary>& summaries,
                        const std::vector<Contender>& contenders, int pictures) {
  Page page("Comparison of source-imaging methods",
            "candle-eval " CANDLE_VERSION "; config.yaml beside this page holds the settings");
  for (size_t first = 0, end = 0; first < sets.size(); first = end) {
    for (; end < sets.size() && sets[end].condition.experiment == sets[first].condition.experiment; ++end) {
      page.add_heading(sets[end].condition.title());
      page.add_table(main_table(summaries[end]));
      page.add_paragraph(caption_of(summaries[end]));
      page.add_list(summaries[end].results.skipped);
    }
    page.add_heading(fmt::format("Breakdown: {}", sets[first].condition.experiment_name()));
    add_plots(page, std::span(summaries).subspan(first, end - first));
    add_pictures(page, sets[first], summaries[first].results, contenders, pictures);
  }
  return page.html();
}

}  // namespace candle
