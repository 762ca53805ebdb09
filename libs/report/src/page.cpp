#include "candle/report/page.hpp"

#include <embedded/page_style.hpp>

#include "html.hpp"

namespace candle {
namespace {

std::string element(const char* tag, const std::string& text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

}  // namespace

Page::Page(const std::string& title, const std::string& subtitle)
    : html_(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
<p class="quiet">{2}</p>
)",
                        escaped(title), embedded::page_style, escaped(subtitle))) {}

void Page::add_heading(const std::string& text) { html_ += element("h2", text); }

void Page::add_paragraph(const std::string& text) { html_ += element("p", text); }

void Page::add_list(const Names& items) {
  html_ += "<ul>\n";
  for (const auto& item : items) html_ += element("li", item);
  html_ += "</ul>\n";
}

void Page::add_table(const std::vector<Names>& rows) {
  html_ += "<table>\n";
  for (const Names& row : rows) {
    html_ += "<tr>";
    for (const auto& cell : row) html_ += element(&row == rows.data() ? "th" : "td", cell);
    html_ += "</tr>\n";
  }
  html_ += "</table>\n";
}

void Page::add_charts(const std::vector<Chart>& charts) {
  html_ += R"(<div class="charts">)";
  for (const Chart& chart : charts) html_ += chart_svg(chart);
  html_ += "</div>\n";
}

void Page::add_strip(const std::string& caption, const std::string& png) {
  html_ +=
      fmt::format(R"(<figure class="strip"><figcaption>{1}</figcaption><img src="{0}" alt="{1}"></figure>)",
                  png_address(png), escaped(caption));
}

void Page::add_lead(const std::string& text) {
  html_ += fmt::format("<p class=\"lead\">{}</p>\n", escaped(text));
}

void Page::add_picture(const std::string& description, const std::string& png) {
  html_ += fmt::format(R"(<figure><img src="{}" alt="{}"></figure>)", png_address(png), escaped(description));
}

}  // namespace candle
