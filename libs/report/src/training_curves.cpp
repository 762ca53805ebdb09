#include "candle/report/training_curves.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "candle/core/save_file.hpp"
#include "candle/core/threads.hpp"
#include "candle/report/chart.hpp"

namespace candle {
namespace {

void add_point(Chart& chart, const std::string& name, double step, const nlohmann::ordered_json& value) {
  if (!value.is_number()) return;
  auto series = std::ranges::find(chart.series, name, &Series::name);
  if (series == chart.series.end()) series = chart.series.insert(series, {.name = name, .x = {}, .y = {}});
  series->x.push_back(step);
  series->y.push_back(value.get<double>());
}

/// Means of neighbours, so that a long run's page stays small.
std::vector<double> thinned(const std::vector<double>& values) {
  constexpr std::ptrdiff_t most_points = 400;
  const std::ptrdiff_t group = divide_up(std::ssize(values), most_points);
  std::vector<double> means;
  for (auto first = values.begin(); first != values.end();) {
    const std::ptrdiff_t count = std::min(group, values.end() - first);
    means.push_back(std::accumulate(first, first + count, 0.0) / static_cast<double>(count));
    first += count;
  }
  return means;
}

}  // namespace

void write_training_curves(const Path& metrics) {
  Chart losses{.title = "Training", .x_label = "step", .y_label = "loss", .series = {}, .log_y = true};
  Chart distance{.title = "Validation HD95", .x_label = "step", .y_label = "mm", .series = {}};
  Chart overlap{.title = "Validation Dice", .x_label = "step", .y_label = "Dice", .series = {}};
  std::ifstream stream(metrics);
  for (std::string line; std::getline(stream, line);) {
    auto row = nlohmann::ordered_json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (row.contains("after_step")) {
      add_point(distance, "HD95", row["after_step"], row["validation_hd95_mm"]);
      add_point(overlap, "Dice", row["after_step"], row["validation_dice"]);
    } else if (row.contains("step")) {
      for (const auto& [name, value] : row.items())
        if (name.ends_with("loss")) add_point(losses, name, row["step"], value);
    }
  }
  std::string html =
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta http-equiv=\"refresh\" "
      "content=\"15\">\n<title>Training curves</title>\n<body style=\"max-width:50em;margin:auto\">\n";
  for (Chart* chart : {&losses, &distance, &overlap}) {
    for (Series& series : chart->series) series = {series.name, thinned(series.x), thinned(series.y)};
    if (!chart->series.empty()) html += chart_svg(*chart);
  }
  save_file(metrics.parent_path() / "curves.html", html + "</body>\n</html>\n");
}

}  // namespace candle
