#include "candle/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "html.hpp"

namespace candle {
namespace {

constexpr double left = 56;
constexpr double right = 390;
constexpr double top = 30;
constexpr double bottom = 270;
constexpr size_t most_marked_points = 24;
constexpr size_t longest_name = 22;

/// Okabe and Ito's, which the colour-blind can tell apart. They come round again with dashes.
constexpr std::array colours = {"#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222"};
constexpr std::array dashes = {"none", "6 3", "2 2"};

/// From values to the page.
struct Axis {
  [[nodiscard]] double scaled(double value) const { return logarithmic ? std::log10(value) : value; }
  [[nodiscard]] bool shows(double value) const { return std::isfinite(scaled(value)); }

  void include(double value) {
    if (!shows(value)) return;
    low = std::min(low, scaled(value));
    high = std::max(high, scaled(value));
  }

  void pad(double share) {
    if (low > high) low = high = 0;
    const double margin = high > low ? share * (high - low) : std::max(0.5, 0.1 * std::abs(low));
    low -= margin;
    high += margin;
  }

  [[nodiscard]] double place(double value) const {
    return std::lerp(from, to, shows(value) ? (scaled(value) - low) / (high - low) : 0);
  }

  /// Round values within the range.
  [[nodiscard]] std::vector<double> ticks() const {
    const bool decades = logarithmic && high - low > 1.5;
    const double first = logarithmic && !decades ? std::pow(10, low) : low;
    const double last = logarithmic && !decades ? std::pow(10, high) : high;
    const double rough = (last - first) / 7;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double round = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    const double step = decades ? std::ceil(rough) : round;
    std::vector<double> values;
    for (int count = 0; count < 10; ++count)
      if (const double tick = (std::ceil(first / step) + count) * step; tick <= last)
        values.push_back(decades ? std::pow(10, tick) : tick);
    return values;
  }

  double from;
  double to;
  bool logarithmic = false;
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();
};

std::string label(double x, double y, const char* anchor, std::string_view text, const char* more = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor, more,
                     escaped(text));
}

std::string frame(const Chart& chart, const Axis& x, const Axis& y) {
  std::string svg;
  for (const double tick : y.ticks())
    svg += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#e1e4ea"/>)", left, y.place(tick), right) +
           label(left - 6, y.place(tick) + 4, "end", fmt::format("{:.4g}", tick));
  for (size_t index = 0; index < chart.categories.size(); ++index)
    svg += label(x.place(static_cast<double>(index)), bottom + 16, "middle", chart.categories[index]);
  if (chart.categories.empty())
    for (const double tick : x.ticks())
      svg += label(x.place(tick), bottom + 16, "middle", fmt::format("{:g}", tick));
  return svg +
         fmt::format(R"(<path d="M{} {}V{}H{}" fill="none" stroke="#5a6475"/>)", left, top, bottom, right) +
         label(left, top - 12, "start", chart.title, R"(font-weight="bold")") +
         label((left + right) / 2, bottom + 34, "middle", chart.x_label) +
         label(-(top + bottom) / 2, 12, "middle", chart.y_label, R"svg(transform="rotate(-90)")svg");
}

std::string curve(const Series& series, size_t number, const Axis& x, const Axis& y) {
  const double legend_y = top + 6 + 16 * static_cast<double>(number);
  const char* colour = colours[number % colours.size()];
  std::string line;
  std::string marks;
  for (size_t point = 0; point < series.x.size(); ++point) {
    const double value = series.y[point];
    if (!x.shows(series.x[point]) || !y.shows(value)) continue;
    const double across = x.place(series.x[point]);
    line += fmt::format("{}{:.1f} {:.1f}", line.empty() ? 'M' : 'L', across, y.place(value));
    if (series.x.size() <= most_marked_points)
      marks +=
          fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2" fill="{}"/>)", across, y.place(value), colour);
    if (!series.error.empty() && series.error[point] > 0)
      marks += fmt::format(R"(<path d="M{:.1f} {:.1f}V{:.1f}"/>)", across,
                           y.place(value - series.error[point]), y.place(value + series.error[point]));
  }
  // A long name is squeezed into the legend.
  const char* fit =
      series.name.size() > longest_name ? R"(textLength="130" lengthAdjust="spacingAndGlyphs")" : "";
  return fmt::format(
             R"(<g stroke="{}" fill="none"><path d="{}M{} {}h22" stroke-width="1.6" stroke-dasharray="{}"/>{}</g>)",
             colour, line, right + 10, legend_y, dashes[number / colours.size() % dashes.size()], marks) +
         label(right + 36, legend_y + 4, "start", series.name, fit);
}

}  // namespace

std::string chart_svg(const Chart& chart) {
  Axis x{.from = left, .to = right};
  Axis y{.from = bottom, .to = top, .logarithmic = chart.log_y};
  for (size_t index = 0; index < chart.categories.size(); ++index) x.include(static_cast<double>(index));
  for (const Series& series : chart.series)
    for (size_t point = 0; point < series.x.size(); ++point) {
      x.include(series.x[point]);
      y.include(series.y[point]);
      if (series.error.empty()) continue;
      y.include(series.y[point] - series.error[point]);
      y.include(series.y[point] + series.error[point]);
    }
  x.pad(chart.categories.empty() ? 0.03 : 0.1);
  y.pad(0.05);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 {}" role="img" aria-label="{}" font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>)",
      std::max<size_t>(312, 40 + 16 * chart.series.size()), escaped(chart.title));
  svg += frame(chart, x, y);
  for (size_t number = 0; number < chart.series.size(); ++number)
    svg += curve(chart.series[number], number, x, y);
  return svg + "</svg>";
}

}  // namespace candle
