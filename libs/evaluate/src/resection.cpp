#include <algorithm>

#include "candle/formats/named_table.hpp"
#include "candle/head/head_settings.hpp"
#include "candle/head/mask.hpp"
#include "candle/localize/prepared.hpp"
#include "sample.hpp"

namespace candle {
namespace {

/// A row of the table. Files are found from the table's folder.
struct Case {
  Case(const NamedTable& table, const TableRow& row, const Path& table_file, const HeadOptions& defaults)
      : patient(table.text(row, {"patient", "subject", "head", "mask"})) {
    const auto text = [&](const char* column) { return table.text(row, {column}); };
    const auto file = [&](const char* column) {
      return text(column).empty() ? Path() : table_file.parent_path() / text(column);
    };
    const auto word_or_file = [&](const char* column) {
      return std::filesystem::exists(file(column)) ? file(column).string() : text(column);
    };
    recording = file("recording");
    mask = file("mask");
    if (recording.empty() || mask.empty())
      throw InputError(table_file, "line {} needs a recording and a mask", row.line);
    options.head_file = file("head");
    options.head = defaults;
    options.head.subject.folder = file("subject");
    options.head.sensors = {.electrodes = word_or_file("electrodes"), .trans = word_or_file("trans")};
    if (!text("event").empty()) options.selection.events = {text("event")};
    const auto start = table.number(row, {"start"});
    const auto end = table.number(row, {"end"});
    if (start.has_value() != end.has_value() || start > end)
      throw InputError(table_file, "line {} needs both a start and an end, in that order, or neither",
                       row.line);
    if (start) options.selection.time = Range{.low = *start, .high = *end};
  }

  std::string patient;
  Path recording;
  Path mask;
  LocalizeOptions options;
};

/// Other columns are the user's own. But "subjects" for "subject" would silently mean the template.
void refuse_misspelt_titles(const NamedTable& table, const Path& file) {
  const Names known = {"recording", "mask",    "subject", "head",  "electrodes",
                       "trans",     "patient", "event",   "start", "end"};
  for (const std::string& title : table.titles()) {
    const std::string meant = nearest_word(title, known);
    if (title.starts_with(meant.substr(0, 3)) && std::ranges::count(table.titles(), meant) == 0)
      throw InputError(file, "has an unknown column '{}'; did you mean '{}'?", title, meant);
  }
}

Sample sample_of(const Case& row, const Preprocessing& preprocessing) {
  PreparedSegment segment = prepare_segment(row.recording, row.options, preprocessing);
  const auto head = std::make_shared<const Head>(std::move(segment.head));
  return {.labels = {.name = {}, .subject = row.patient},
          .problem = std::move(segment.problem),
          .data = std::move(segment.excerpt),
          .first_scored = segment.first,
          .scored = segment.samples,
          .sources = regions_covered(*head, vertices_in_mask(*head, row.mask)),
          .head = head};
}

}  // namespace

std::optional<SampleSet> resection_set(const Config& config) {
  if (config.text("eval.resections").empty()) return std::nullopt;
  const Path file = config.resolve(config.text("eval.resections"));
  const NamedTable table(file, {"recording"});
  if (table.rows().empty()) throw InputError(file, "lists no recording");
  refuse_misspelt_titles(table, file);
  std::vector<Case> cases;
  Names names;
  for (const TableRow& row : table.rows()) {
    cases.emplace_back(table, row, file, read_head_options(config));
    names.push_back(fmt::format("{:03}-{}", cases.size(), recording_stem(cases.back().recording)));
  }
  return SampleSet{.condition = {.experiment = Experiment::resection},
                   .names = names,
                   .load = [cases, preprocessing = Preprocessing(config)](int index) {
                     return sample_of(cases[index], preprocessing);
                   }};
}

}  // namespace candle
