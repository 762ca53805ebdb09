#include "traces.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "candle/core/threads.hpp"

namespace candle {

std::string butterfly_plot(const Matrix& eeg, double onset, double rate, double marked) {
  constexpr double left = 70;
  constexpr double width = 980;
  constexpr double middle = 110;
  constexpr double reach = 100;
  constexpr int ticks = 5;
  const double largest = std::max<double>(eeg.cwiseAbs().maxCoeff(), 1e-12);
  const double duration = static_cast<double>(eeg.cols()) / rate;
  const auto x_of = [&](double seconds) { return left + width * seconds / duration; };

  std::string svg = R"(<svg viewBox="0 0 1080 240" role="img" aria-label="EEG traces">)";
  const Index stride = divide_up(eeg.cols(), 1000);
  for (const auto& channel : eeg.rowwise()) {
    svg += R"(<polyline points=")";
    for (Index t = 0; t < eeg.cols(); t += stride)
      svg += fmt::format("{:.0f},{:.1f} ", x_of(static_cast<double>(t) / rate),
                         middle - reach * channel[t] / largest);
    svg += R"("/>)";
  }
  svg += fmt::format(R"(<line x1="{0:.0f}" x2="{0:.0f}" y1="{1}" y2="{2}"/>)", x_of(marked - onset),
                     middle - reach, middle + reach);
  for (const int side : {-1, 0, 1})
    svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{:.3g} µV</text>)", left - 6,
                       middle + 4 - side * reach, side * largest * 1e6);
  for (int tick = 0; tick <= ticks; ++tick)
    svg += fmt::format(R"(<text x="{:.0f}" y="234" text-anchor="middle">{:.2f} s</text>)",
                       x_of(duration * tick / ticks), onset + duration * tick / ticks);
  return svg + "</svg>";
}

}  // namespace candle
