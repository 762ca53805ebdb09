#include "candle/localize/job_table.hpp"

#include <algorithm>

namespace candle {
namespace {
namespace fs = std::filesystem;

bool is_misspelling(const std::string& title, const std::string& meant) {
  const auto extends_by = [&](const char* ending) { return title.ends_with(ending); };
  return title.starts_with(meant.substr(0, 4)) &&
         (std::abs(std::ssize(title) - std::ssize(meant)) <= 1 ||
          std::ranges::any_of(std::array{"_dir", "_folder", "_file", "_path", "_s", "_time", "_channels"},
                              extends_by));
}

}  // namespace

JobTable::JobTable(const Path& file) : NamedTable(file, {"recording"}), table_file_(file) {
  if (rows().empty()) throw InputError(file, "lists no recording");
  // Other columns are the user's own. But "subjects" for "subject" would silently mean the template.
  for (const char* known : {"subject", "head", "electrodes", "trans", "noise_cov", "resection", "mask",
                            "contacts", "bad", "event", "start", "end", "patient"})
    for (const std::string& title : titles())
      if (!std::ranges::contains(titles(), known) && is_misspelling(title, known))
        throw InputError(file, "has an unknown column '{}'; did you mean '{}'?", title, known);
}

Job JobTable::job(const TableRow& row, LocalizeOptions options) const {
  const auto set = [&](const Names& titles, auto& value, bool may_be_a_name = false) {
    const std::string field = text(row, titles);
    const Path file = table_file_.parent_path() / field;
    if (!field.empty()) value = may_be_a_name && !fs::exists(file) ? field : file.string();
  };
  Path recording;
  set({"recording"}, recording);
  if (recording.empty()) throw InputError(table_file_, "line {} names no recording", row.line);
  if (!text(row, {"subject"}).empty()) options.head_file.clear();
  if (!options.head_file.empty() && text(row, {"head"}).empty() &&
      !text(row, {"electrodes", "trans"}).empty())
    throw InputError(table_file_,
                     "line {} places electrodes, which --head has fixed; give that line a subject", row.line);
  set({"head"}, options.head_file);
  set({"subject"}, options.head.subject.folder);
  set({"electrodes"}, options.head.sensors.electrodes, true);
  set({"trans"}, options.head.sensors.trans, true);
  set({"noise_cov"}, options.noise_covariance);
  set({"resection", "mask"}, options.resection);
  set({"contacts"}, options.contacts);
  const std::string bad = text(row, {"bad"});
  for (const auto name : words(bad, ",;")) options.bad_channels.emplace_back(trimmed(name));
  if (const std::string event = text(row, {"event"}); !event.empty()) options.selection.events = {event};
  const auto start = seconds(row, "start");
  const auto end = seconds(row, "end");
  if (start && end && *end < *start) throw InputError(table_file_, "line {} ends before it starts", row.line);
  if (start || end) options.selection.time = Range{.low = start.value_or(-1e9), .high = end.value_or(1e9)};
  return {.recording = recording, .options = std::move(options)};
}

}  // namespace candle
