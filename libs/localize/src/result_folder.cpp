#include "result_folder.hpp"

#include <algorithm>

#include "candle/core/replacing.hpp"
#include "candle/core/threads.hpp"
#include "summary.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr const char* sources_name = "sources.h5";

void write_files(const Path& folder, const Result& result, const Names& outputs) {
  const auto wants = [&](const char* output) { return std::ranges::contains(outputs, output); };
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
  if (is_half_replaced(out, sources_name) ||
      std::ranges::none_of(Names{sources_name, "peaks.tsv", "report.html", "figure.png", summary_name},
                           is_there))
    return false;
  if (sources_configuration(out / sources_name) != configuration)
    throw InputError(out, "{}", holds_other_results);
  return !files.empty() && std::ranges::all_of(files, is_there);
}

void write_result(const Path& out, const Result& result, const LocalizeOptions& options) {
  const Path folder = fs::is_symlink(out) ? fs::weakly_canonical(out) : out;
  const Workplace work(folder);
  if (!options.overwrite && is_up_to_date(out, result.configuration)) return;  // another run was faster
  write_atomically(work.fresh(),
                   [&](const Path& temporary) { write_files(temporary, result, options.outputs); });
  if (!fs::exists(folder) || fs::is_empty(folder))
    fs::rename(work.fresh(), folder);
  else
    replace_files(work.fresh(), folder, sources_name, summarised_files(folder));
}

}  // namespace candle
