#include "candle/formats/stimulation_study.hpp"

#include <algorithm>
#include <cmath>

#include "candle/formats/named_table.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view epochs_ending = "_epochs.npy";

Path folder_of(const StimulationRun& run, const char* kind) {
  return run.study / "derivatives/epochs" / run.subject / kind;
}

std::optional<Point> find_contact(const Path& file, const NamedTable& table, const std::string& name) {
  for (const TableRow& row : table.rows()) {
    if (lower_case(table.text(row, {"name"})) != lower_case(name)) continue;
    const auto along = [&](const char* axis) { return table.number(row, {axis}).value_or(NAN); };
    const Point position(along("x"), along("y"), along("z"));
    if (!(position.norm() < 0.5))
      throw InputError(file, "line {}: {} needs x, y and z in metres", row.line, name);
    return position;
  }
  return std::nullopt;
}

}  // namespace

Path StimulationRun::epochs() const { return folder_of(*this, "eeg") / (name + std::string(epochs_ending)); }

Path StimulationRun::scalp_electrodes() const {
  return folder_of(*this, "eeg") / (prefix + "_electrodes.tsv");
}

Path StimulationRun::forward_solution() const {
  return study / "derivatives/sourcemodelling" / subject / "fwd" / (subject + "_fwd.fif");
}

Path StimulationRun::contacts(const std::string& space) const {
  return folder_of(*this, "ieeg") / fmt::format("{}_space-{}_electrodes.tsv", prefix, space);
}

std::vector<StimulationRun> find_stimulation_runs(const Path& study) {
  std::vector<StimulationRun> runs;
  std::error_code no_folder;
  for (const auto& subject : fs::directory_iterator(study / "derivatives/epochs", no_folder))
    for (const auto& entry : fs::directory_iterator(subject.path() / "eeg", no_folder)) {
      std::string name = entry.path().filename().string();
      if (!name.ends_with(epochs_ending) || name.starts_with('.')) continue;
      name.resize(name.size() - epochs_ending.size());
      runs.push_back({.study = study,
                      .subject = subject.path().filename().string(),
                      .prefix = name.substr(0, name.rfind("_run-")),
                      .name = name});
    }
  if (runs.empty()) throw InputError(study, "has no derivatives/epochs/SUBJECT/eeg/*_epochs.npy");
  std::ranges::sort(runs, {}, &StimulationRun::name);
  return runs;
}

Point read_stimulation_site(const Path& contacts, const std::string& site) {
  const NamedTable table(contacts, {"name"});
  if (const auto bipolar = find_contact(contacts, table, site)) return *bipolar;
  // In K'13-14 the second contact leaves out its shaft.
  if (const auto ends = split(site, "-"); ends.size() == 2) {
    const std::string shaft(ends[0].substr(0, ends[0].find_last_not_of("0123456789") + 1));
    const auto first = find_contact(contacts, table, std::string(ends[0]));
    const auto second =
        find_contact(contacts, table, (parse_number(ends[1]) ? shaft : "") + std::string(ends[1]));
    if (first && second) return (*first + *second) / 2;
  }
  throw InputError(contacts, "has neither a row {} nor its two contacts", site);
}

}  // namespace candle
