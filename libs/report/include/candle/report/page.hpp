#pragma once

#include <string>
#include <vector>

#include "candle/head/head.hpp"
#include "candle/report/chart.hpp"

namespace candle {

/// One HTML file that needs no network. Every text given to it stays text.
class Page {
 public:
  Page(const std::string& title, const std::string& subtitle);

  void add_heading(const std::string& text);
  void add_paragraph(const std::string& text);
  void add_list(const Names& items);

  /// The first row holds the titles.
  void add_table(const std::vector<Names>& rows);

  /// `map` on the cortex, for the regions in `active`, with its colour scale.
  void add_cortex(const Head& head, const Vector& map, const std::vector<int>& active,
                  const std::string& units);

  /// `eeg` is [channels, samples] in volts, and starts at `onset`. A line marks the time `marked`.
  void add_traces(const Matrix& eeg, double onset, double rate, double marked);

  /// Two abreast.
  void add_charts(const std::vector<Chart>& charts);

  /// A wide, low picture with its caption beside it.
  void add_strip(const std::string& caption, const std::string& png);

  [[nodiscard]] std::string html() const { return html_ + "</body>\n</html>\n"; }

 private:
  std::string html_;
};

}  // namespace candle
