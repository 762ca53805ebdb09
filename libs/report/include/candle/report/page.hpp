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
  void add_lead(const std::string& text);  ///< a paragraph that stands out
  void add_picture(const std::string& description, const std::string& png);
  void add_list(const Names& items);

  /// The first row holds the titles.
  void add_table(const std::vector<Names>& rows);

  /// HTML that this library has made, as it is.
  void add_markup(const std::string& html) { html_ += html; }

  /// Two abreast.
  void add_charts(const std::vector<Chart>& charts);

  /// A wide, low picture with its caption beside it.
  void add_strip(const std::string& caption, const std::string& png);

  [[nodiscard]] std::string html() const { return html_ + "</body>\n</html>\n"; }

 private:
  std::string html_;
};

}  // namespace candle
