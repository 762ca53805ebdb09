#include "tables.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "candle/formats/table.hpp"

namespace candle {
namespace {

/// With all its digits, so that tests can be repeated from the file.
std::string exact(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::string rounded(double value) { return std::isnan(value) ? "" : fmt::format("{:.6g}", value); }

Table titled(const Names& columns) {
  Names titles = {"experiment", "patterns", "lead_field", "channels"};
  titles.insert(titles.end(), columns.begin(), columns.end());
  return {titles};
}

void add_row(Table& table, const Condition& condition, const Names& fields) {
  table.push_back(
      {condition.experiment_name(), condition.patterns, condition.lead_field, condition.channels});
  table.back().insert(table.back().end(), fields.begin(), fields.end());
}

std::string shown(const Cell& cell, const std::string& metric) {
  if (cell.count == 0) return "";
  const int digits = metric.ends_with("_mm") ? 1 : 3;
  std::string text = fmt::format("{:.{}f}", cell.mean.value, digits);
  if (cell.count > 1) text += fmt::format(" ± {:.{}f}", cell.mean.error, digits);
  const auto stars =
      std::ranges::count_if(std::array{0.05, 0.01, 0.001}, [&](double level) { return cell.holm_p < level; });
  return stars == 0 ? text : text + " " + std::string(stars, '*');
}

Table method_column(const Results& results) {
  Table table = {{"method"}};
  for (const MethodScores& method : results.methods) table.push_back({method.name});
  return table;
}

void add_column(Table& table, const std::string& title, const std::vector<Cell>& cells,
                const std::string& metric) {
  if (std::ranges::max(cells, {}, &Cell::count).count == 0) return;
  table[0].push_back(title);
  for (size_t method = 0; method < cells.size(); ++method)
    table[method + 1].push_back(shown(cells[method], metric));
}

size_t letters(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
}

}  // namespace

std::string Condition::title() const {
  if (experiment != Experiment::simulated) return experiment_name();
  return fmt::format("simulated, {} patterns, lead field: {}, channels: {}", patterns, lead_field, channels);
}

Table score_rows(const std::vector<Summary>& summaries) {
  Table table = titled({"sample", "subject", "scenario", "noise", "snr_db", "depth_mm", "extent_cm2",
                        "method", "metric", "value"});
  for (const auto& [results, reference, strata] : summaries)
    for (Index sample = 0; const Labels& labels : results.samples) {
      for (const MethodScores& method : results.methods)
        for (Index metric = 0; metric < method.values.rows(); ++metric)
          if (const double value = method.values(metric, sample); !std::isnan(value))
            add_row(table, results.condition,
                    {labels.name, labels.subject, labels.scenario, labels.noise, rounded(labels.snr_db),
                     rounded(labels.depth_mm), rounded(labels.extent_cm2), method.name,
                     results.metrics[metric], exact(value)});
      ++sample;
    }
  return table;
}

Table summary_rows(const std::vector<Summary>& summaries) {
  Table table =
      titled({"by", "level", "method", "metric", "n", "mean", "standard_error", "reference", "p", "p_holm"});
  for (const auto& [results, reference, strata] : summaries)
    for (const Stratum& stratum : strata)
      for (size_t method = 0; method < results.methods.size(); ++method)
        for (size_t metric = 0; metric < results.metrics.size(); ++metric)
          if (const Cell& cell = stratum.cells[metric][method]; cell.count > 0)
            add_row(table, results.condition,
                    {stratum.by, stratum.level, results.methods[method].name, results.metrics[metric],
                     std::to_string(cell.count), exact(cell.mean.value), exact(cell.mean.error), reference,
                     exact(cell.p), exact(cell.holm_p)});
  return table;
}

Table calibration_rows(const std::vector<Summary>& summaries) {
  Table table = titled({"method", "tenth", "regions", "mean_probability", "share_true"});
  for (const Summary& summary : summaries)
    for (const MethodScores& method : summary.results.methods)
      for (int tenth = 0; method.calibration && tenth < tenths; ++tenth) {
        const Eigen::Array3d counts = method.calibration->col(tenth);
        add_row(table, summary.results.condition,
                {method.name, fmt::format("{:.1f} to {:.1f}", 0.1 * tenth, 0.1 * (tenth + 1)),
                 fmt::format("{:.0f}", counts[0]), rounded(counts[1] / counts[0]),
                 rounded(counts[2] / counts[0])});
      }
  return table;
}

Table tuning_rows(const std::vector<Summary>& summaries, const std::vector<Contender>& contenders) {
  Table table = titled({"subject", "method", "regularisation", "sparsity", "threshold", "rings"});
  for (const Summary& summary : summaries)
    for (const auto& [subject, choices] : summary.results.tuned.choices)
      for (size_t index = 0; const auto& [settings, rule] : choices)
        add_row(table, summary.results.condition,
                {subject, contenders[index++].name, rounded(settings.regularisation.value_or(missing)),
                 rounded(settings.sparsity.value_or(missing)), rule.describe(), std::to_string(rule.rings)});
  return table;
}

std::string metric_title(const std::string& metric) {
  static const std::map<std::string, std::string> titles = {
      {"dice", "Dice"},
      {"hd95_mm", "HD95, mm"},
      {"centroid_mm", "centroid, mm"},
      {"peak_mm", "peak, mm"},
      {"dispersion_mm", "dispersion, mm"},
      {"waveform_error", "waveform error"},
      {"empty_without_source", "empty without a source"}};
  return titles.contains(metric) ? titles.at(metric) : "F1 at IoU " + metric.substr(metric.size() - 3);
}

Table main_table(const Summary& summary) {
  Table table = method_column(summary.results);
  for (size_t index = 0; const std::string& metric : summary.results.metrics) {
    if (!metric.starts_with("f1") || metric.ends_with("0.3"))
      add_column(table, metric_title(metric), summary.overall().cells[index], metric);
    ++index;
  }
  return table;
}

Table breakdown_table(const Summary& summary, const std::string& by, size_t metric) {
  Table table = method_column(summary.results);
  for (const Stratum& stratum : summary.strata)
    if (stratum.by == by)
      add_column(table, fmt::format("{} (n = {})", stratum.level, stratum.cells[metric][0].count),
                 stratum.cells[metric], summary.results.metrics[metric]);
  return table;
}

std::string caption_of(const Summary& summary) {
  const Results& results = summary.results;
  const std::string samples =
      results.condition.experiment == Experiment::simulated
          ? fmt::format("{} windows", results.samples.size())
          : fmt::format("subjects (n = {}), each the mean of its recordings ({} in all)",
                        summary.overall().cells[0][0].count, results.samples.size());
  return fmt::format(
      "Mean ± standard error over {}. Stars: Holm-corrected Wilcoxon p against {} below 0.05, 0.01, 0.001. "
      "Regularisation and threshold: {}.",
      samples, summary.reference, results.tuned.basis);
}

std::string as_tsv(const Table& table) {
  std::string text;
  for (const Names& row : table) {
    for (const std::string& field : row)
      (text += parse_number(field) ? field : spreadsheet_text(field)) += '\t';
    text.back() = '\n';
  }
  return text;
}

std::string as_markdown(const Table& table) {
  Table safe = table;
  std::vector<size_t> widths(table[0].size(), 3);
  for (Names& row : safe)
    for (size_t column = 0; column < row.size(); ++column) {
      std::string text;
      for (const char letter : without_controls(row[column])) {
        if (std::string_view("|<[\\`").contains(letter)) text += '\\';
        text += letter;
      }
      widths[column] = std::max(widths[column], letters(row[column] = text));
    }
  safe.emplace(safe.begin() + 1);
  for (const size_t width : widths) safe[1].emplace_back(width, '-');
  std::string text;
  for (Names& row : safe) {
    for (size_t column = 0; column < row.size(); ++column)
      row[column].append(widths[column] - letters(row[column]), ' ');
    text += fmt::format("| {} |\n", fmt::join(row, " | "));
  }
  return text;
}

}  // namespace candle
