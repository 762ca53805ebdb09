#include <set>

#include "candle/formats/named_table.hpp"
#include "candle/localize/batch.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// Files are found from the table's folder. An empty field keeps the command line's value.
Job job_of(const NamedTable& table, const TableRow& row, const Path& table_file, LocalizeOptions options) {
  const auto set = [&](const Names& titles, auto& value, bool may_be_a_name = false) {
    const std::string text = table.text(row, titles);
    const Path file = table_file.parent_path() / text;
    if (!text.empty()) value = may_be_a_name && !fs::exists(file) ? text : file.string();
  };
  Path recording;
  set({"recording"}, recording);
  if (recording.empty()) throw InputError(table_file, "line {} names no recording", row.line);
  if (!table.text(row, {"subject", "electrodes", "trans"}).empty()) options.head_file.clear();
  set({"head"}, options.head_file);
  set({"subject"}, options.head.subject.folder);
  set({"electrodes"}, options.head.sensors.electrodes, true);
  set({"trans"}, options.head.sensors.trans, true);
  set({"noise_cov"}, options.noise_covariance);
  set({"resection", "mask"}, options.resection);
  set({"contacts"}, options.contacts);
  const std::string bad = table.text(row, {"bad"});
  for (const auto name : words(bad, ",;")) options.bad_channels.emplace_back(trimmed(name));
  if (const std::string event = table.text(row, {"event"}); !event.empty())
    options.selection.events = {event};
  const auto start = table.number(row, {"start"});
  const auto end = table.number(row, {"end"});
  if (start && end && *end < *start) throw InputError(table_file, "line {} ends before it starts", row.line);
  if (start || end) options.selection.time = Range{.low = start.value_or(-1e9), .high = end.value_or(1e9)};
  return {.recording = recording, .options = std::move(options)};
}

}  // namespace

std::vector<Job> list_jobs(const Names& operands, const LocalizeOptions& options) {
  std::vector<Job> jobs;
  for (const Path operand : operands) {
    const std::string extension = lower_case(operand.extension().string());
    if (fs::is_directory(operand)) {
      for (const Path& file : find_recordings(operand))
        jobs.push_back({.recording = file, .options = options});
    } else if (extension == ".tsv" || extension == ".csv") {
      const NamedTable table(operand, {"recording"});
      if (table.rows().empty()) throw InputError(operand, "lists no recording");
      for (const TableRow& row : table.rows()) jobs.push_back(job_of(table, row, operand, options));
    } else {
      jobs.push_back({.recording = operand, .options = options});
    }
  }
  std::set<std::string> taken = {"summary.tsv"};
  for (Job& job : jobs) {
    const std::string stem = recording_stem(job.recording);
    job.folder = stem.find_first_not_of('.') == std::string::npos ? "recording" : stem;
    for (int copy = 2; !taken.insert(job.folder).second; ++copy)
      job.folder = fmt::format("{}-{}", stem, copy);
  }
  return jobs;
}

}  // namespace candle
