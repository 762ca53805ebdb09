#include "result_folder.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/core/threads.hpp"
#include "summary.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr const char* sources_name = "sources.h5";

Names files_in(const Path& folder) {
  Names names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void write_files(const Path& folder, const Result& result, const Names& outputs) {
  const auto wants = [&](const char* output) { return std::ranges::count(outputs, output) > 0; };
  fs::create_directory(folder);
  std::optional<SourceView> view;
  if (wants("report") || wants("figure")) view.emplace(result.head, result.overlay, result.plan.rate);
  parallel_for(2, [&](Index task) {
    if (task == 0 && wants("report")) write_bytes(folder / "report.html", result_page(result, *view));
    if (task == 1) write_sources(folder / sources_name, result);
  });
  write_peaks(folder / "peaks.tsv", result);
  write_exports(folder, result, view ? &*view : nullptr, outputs);
  write_bytes(folder / summary_name, summary_json(result, files_in(folder)));
}

}  // namespace

bool is_up_to_date(const Path& out, const std::string& configuration) {
  const auto is_there = [&](const std::string& name) { return fs::exists(out / name); };
  const Names files = summarised_files(out);
  const bool was_interrupted = !is_there(sources_name) && is_there(".fresh");
  if (was_interrupted ||
      std::ranges::none_of(Names{sources_name, "peaks.tsv", "report.html", "figure.png", summary_name},
                           is_there))
    return false;
  if (sources_configuration(out / sources_name) != configuration)
    throw InputError(
        out,
        "holds results from another recording or other options; choose another --out, or give --overwrite");
  return !files.empty() && std::ranges::all_of(files, is_there);
}

void write_result(const Path& out, const Result& result, const Names& outputs) {
  const auto write_all = [&](const Path& folder) { write_files(folder, result, outputs); };
  if (!fs::exists(out) || fs::is_empty(out)) return write_atomically(out, write_all);
  // sources.h5 goes first and comes last, as the mark of a whole result.
  const Path fresh = out / ".fresh";
  fs::remove_all(fresh);
  write_atomically(fresh, write_all);
  fs::remove(out / sources_name);
  for (const std::string& name : summarised_files(out)) fs::remove(out / name);
  for (const std::string& name : files_in(fresh))
    if (name != sources_name) fs::rename(fresh / name, out / name);
  fs::rename(fresh / sources_name, out / sources_name);
  fs::remove(fresh);
}

}  // namespace candle
