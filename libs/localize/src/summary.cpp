#include "summary.hpp"

#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "candle/core/replacing.hpp"
#include "candle/core/save_file.hpp"
#include "candle/formats/table.hpp"
#include "result.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::string_view first_columns = "recording\tfolder\tstatus\t";
const Names table_columns = {
    "method",   "channels", "segments",       "segments_with_source", "segment",   "label",
    "time_s",   "name",     "anatomy",        "hemisphere",           "mni_x_mm",  "mni_y_mm",
    "mni_z_mm", "strength", "strength_units", "probability",          "explained", "resection_mm"};

Path failure_file(const Path& out, const Job& job) { return out / fmt::format(".{}.failed", job.folder); }

Json read_summary(const Path& folder) {
  try {
    const Json summary = Json::parse(read_bytes(folder / summary_name), nullptr, false);
    return summary.is_object() ? summary : Json::object();
  } catch (const InputError&) {
    return Json::object();
  }
}

std::string field_of(const Json& value) {
  if (value.is_number())
    return value.is_number_float() ? fmt::format("{:.8g}", value.get<double>()) : value.dump();
  return value.is_string() && !value.get<std::string>().empty() ? spreadsheet_text(value.get<std::string>())
                                                                : "n/a";
}

/// The rows of the present table whose results are still there, by their field `folder`.
std::map<std::string, std::string> finished_rows(const Path& out) {
  if (!fs::exists(out / "summary.tsv")) return {};
  std::set<std::string, std::less<>> folders;
  for (const std::string& name : files_in(out)) folders.insert(spreadsheet_text(name));
  std::map<std::string, std::string> rows;
  const std::string table = read_bytes(out / "summary.tsv");
  for (const auto row : words(table, "\n"))
    if (const auto fields = split(row, "\t");
        fields.size() > 2 && fields[2] == "done" && folders.contains(fields[1]))
      rows.emplace(fields[1], fmt::format("{}\n", row));
  return rows;
}

std::string summary_table(const Path& out, const std::vector<Job>& jobs) {
  std::string table = fmt::format("{}{}\tmessage\n", first_columns, fmt::join(table_columns, "\t"));
  auto earlier = finished_rows(out);
  for (const Job& job : jobs) {
    std::string cause;
    if (fs::exists(failure_file(out, job))) cause = read_bytes(failure_file(out, job));
    if (const auto row = earlier.extract(spreadsheet_text(job.folder));
        row && cause.ends_with(holds_other_results)) {
      table += row.mapped();
      continue;
    }
    Json summary = cause.empty() ? read_summary(out / job.folder) : Json::object();
    const char* status = !cause.empty() ? "failed" : summary.empty() ? "pending" : "done";
    table += fmt::format("{}\t{}\t{}", spreadsheet_text(job.recording.string()), spreadsheet_text(job.folder),
                         status);
    for (const std::string& column : table_columns) table += "\t" + field_of(summary[column]);
    table += "\t" + field_of(cause.empty() ? summary["finding"] : Json(cause)) + "\n";
  }
  for (const auto& [folder, row] : earlier) table += row;
  return table;
}

}  // namespace

std::string summary_json(const Result& result, const Names& files) {
  const Result::Shown& strongest = result.shown.front();
  const auto& peaks = result.solution->peaks;
  const auto rounded = [](double value, double parts) { return std::round(value * parts) / parts; };
  Json summary = {{"finding", strongest.view.layers.front().finding},
                  {"method", result.method},
                  {"channels", result.head.sensors.names.size()},
                  {"segments", peaks.size()},
                  {"segments_with_source",
                   std::ranges::count_if(
                       peaks, [](const auto& found) { return !found.empty() && found.front().is_active; })},
                  {"segment", strongest.segment},
                  {"label", result.excerpt_of(strongest.segment).label}};
  if (!peaks[strongest.segment].empty()) {
    const Peak& peak = peaks[strongest.segment].front();
    summary.update(Json{{"time_s", rounded(peak.time, 1e4)},
                        {"region", peak.region},
                        {"name", result.head.atlas.names[peak.region]},
                        {"anatomy", result.anatomy.names[peak.region]},
                        {"hemisphere", result.hemispheres[peak.region]},
                        {"strength", peak.strength},
                        {"strength_units", result.units}});
    if (const auto& to_mni = result.head.placement.to_mni)
      for (int axis = 0; axis < 3; ++axis)
        summary[fmt::format("mni_{}_mm", "xyz"[axis])] =
            rounded((*to_mni)(result.head.regions.position[peak.region])[axis] / millimetre, 10);
    if (peak.probability) summary["probability"] = rounded(*peak.probability, 1e3);
    if (!result.overlay.resection.empty())
      summary["resection_mm"] = rounded(distance_to(result, peak.region, resected_points(result)), 10);
  }
  if (strongest.explained) summary["explained"] = rounded(*strongest.explained, 1e4);
  summary["notes"] = result.notes;
  summary["files"] = files;
  return summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Names summarised_files(const Path& folder) {
  Names files;
  for (const Json& name : read_summary(folder).value("files", Json::array()))
    if (name.is_string() && !name.get<std::string>().contains('/') &&
        name.get<std::string>().find_first_not_of('.') == 0)
      files.push_back(name);
  return files;
}

void record_failure(const Path& out, const Job& job, const std::string& cause) {
  if (cause.empty())
    fs::remove(failure_file(out, job));
  else
    save_file(failure_file(out, job), cause);
}

bool has_own_summary_table(const Path& out) {
  std::error_code unreadable;
  return fs::is_regular_file(out / "summary.tsv", unreadable) &&
         read_bytes(out / "summary.tsv").starts_with(first_columns);
}

void require_own_summary_table(const Path& out) {
  if (const Path file = out / "summary.tsv"; fs::exists(file) && !has_own_summary_table(out))
    throw InputError(file, "is not as candle-infer wrote it, and will not be replaced; choose another --out");
}

void write_summary_table(const Path& out, const std::vector<Job>& jobs) {
  // Another run may finish meanwhile, and its newer table must not be left replaced by this one.
  for (std::string written, table; (table = summary_table(out, jobs)) != written; written = table)
    save_file(out / "summary.tsv", table);
}

}  // namespace candle
