#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "candle/formats/named_table.hpp"
#include "candle/head/head_settings.hpp"
#include "candle/head/mask.hpp"
#include "candle/signal/preprocessing.hpp"
#include "real_data.hpp"

namespace candle {
namespace {

constexpr double longest_seconds = 120;

/// A row of the table. Files are found from the table's folder.
struct Case {
  Case(const NamedTable& table, const TableRow& row, const Path& table_file, HeadOptions defaults)
      : options(std::move(defaults)) {
    const auto file = [&](const char* column) {
      return table.text(row, {column}).empty() ? Path()
                                               : table_file.parent_path() / table.text(row, {column});
    };
    const auto word_or_file = [&](const char* column) {
      return std::filesystem::exists(file(column)) ? file(column).string() : table.text(row, {column});
    };
    recording = file("recording");
    mask = file("mask");
    if (recording.empty() || mask.empty())
      throw InputError(table_file, "line {} needs a recording and a mask", row.line);
    head = file("head");
    options.subject.folder = file("subject");
    options.sensors = {.electrodes = word_or_file("electrodes"), .trans = word_or_file("trans")};
    patient = table.text(row, {"patient", "subject", "head", "mask"});
    start = table.number(row, {"start"});
    end = table.number(row, {"end"});
  }

  Path recording;
  Path mask;
  Path head;
  HeadOptions options;
  std::string patient;
  std::optional<double> start;
  std::optional<double> end;
};

/// Other columns are the user's own. But "subjects" for "subject" would silently mean the template.
void refuse_misspelt_titles(const NamedTable& table, const Path& file) {
  const Names known = {"recording", "mask",    "subject", "head", "electrodes",
                       "trans",     "patient", "start",   "end"};
  for (const std::string& title : table.titles()) {
    const std::string meant = nearest_word(title, known);
    if (title.starts_with(meant.substr(0, 3)) && std::ranges::count(table.titles(), meant) == 0)
      throw InputError(file, "has an unknown column '{}'; did you mean '{}'?", title, meant);
  }
}

std::shared_ptr<const Head> head_of(const Case& row, const RecordingFile& recording, LastHead& last) {
  if (!row.head.empty()) return last.get(row.head, [&] { return read_head(row.head); });
  HeadOptions options = row.options;
  Names channels;
  for (const Channel& channel : recording.channels) channels.push_back(channel.site);
  return last.get(options.describe() + fmt::format("{}", channels),
                  [&] { return build_head(options, channels); });
}

Sample sample_of(const Case& row, const Preprocessing& preprocessing, LastHead& last) {
  const RecordingFile recording = open_recording(row.recording);
  if (recording.stretches.empty()) throw InputError(row.recording, "holds no samples");
  const auto stretch = std::ranges::find_if(recording.stretches, [&](const Stretch& part) {
    return !row.start || *row.start < recording.end_of(part);
  });
  if (stretch == recording.stretches.end())
    throw InputError(row.recording, "ends before the start that the table gives");
  if (recording.kind != RecordingKind::continuous && recording.stretches.size() > 1)
    throw InputError(row.recording, "holds several epochs or averages, and only one can be scored");
  const auto sample_at = [&](double seconds) {
    return std::lround(
        std::clamp((seconds - stretch->onset) * recording.rate, 0.0, static_cast<double>(stretch->count)));
  };
  const double start = std::max(stretch->onset, row.start.value_or(stretch->onset));
  const double end = std::min(recording.end_of(*stretch), row.end.value_or(recording.end_of(*stretch)));
  if (end < start || end - start > longest_seconds)
    throw InputError(row.recording,
                     "needs a start and an end in the table, in that order and at most {} s apart",
                     longest_seconds);

  // The filter gets two periods of its lower edge on each side, where there are any.
  const double margin = 2 / preprocessing.band.low;
  const Index first = std::min(sample_at(start - margin), stretch->count - 1);
  std::vector<int> rows;
  const auto head = head_of(row, recording, last);
  Problem problem = problem_for(*head, recording, rows);
  problem.rate = preprocessing.output_rate;
  const Matrix data =
      preprocessing.apply(read_referenced(recording, rows, stretch->first + first,
                                          std::max<Index>(1, sample_at(end + margin) - first)),
                          recording.rate);
  const auto column_at = [&](double seconds) {
    return std::min(data.cols(), std::lround(static_cast<double>(sample_at(seconds) - first) * problem.rate /
                                             recording.rate));
  };
  const Index from = std::min(column_at(start), data.cols() - 1);
  const Index count = std::max<Index>(1, column_at(end) - from);
  // Methods that need context get at least a window, where the recording has one.
  const Index length = std::min(data.cols(), std::max(count, preprocessing.window_samples()));
  const Index context = std::clamp<Index>(from - (length - count) / 2, 0, data.cols() - length);
  return {.labels = {.name = {}, .subject = row.patient},
          .problem = std::move(problem),
          .data = data.middleCols(context, length),
          .first_scored = from - context,
          .scored = count,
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
                   .load = [cases, preprocessing = Preprocessing(config), last = LastHead()](
                               int index) mutable { return sample_of(cases[index], preprocessing, last); }};
}

}  // namespace candle
