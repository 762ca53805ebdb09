#include "bids.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace candle::bids {
namespace {
namespace fs = std::filesystem;

/// "sub-01" and "task-rest" of sub-01_task-rest_eeg.edf.
std::set<std::string> entities_of(const Path& file) {
  const std::string name = file.filename();
  auto parts = split(name, "_");
  parts.pop_back();
  return {parts.begin(), parts.end()};
}

/// The larger, the better the sidecar fits; negative if it does not. Of several spaces the digitiser's own is
/// best.
int specificity(const Path& sidecar, const std::set<std::string>& wanted) {
  int score = 3;
  for (const std::string& entity : entities_of(sidecar)) {
    if (entity.starts_with("space-"))
      score -= entity == "space-CapTrak" ? 1 : 2;
    else if (wanted.contains(entity))
      score += 3;
    else
      return -1;
  }
  return score;
}

void apply_channels(const Path& file, Recording& recording) {
  const NamedTable table(file, channel_titles);
  std::map<std::string, const TableRow*> by_name;
  for (const TableRow& row : table.rows()) by_name[table.text(row, channel_titles)] = &row;
  for (Channel& channel : recording.channels)
    if (by_name.contains(channel.name)) describe_channel(table, *by_name[channel.name], channel);
}

/// A converter copies the file's own events into the table, where they would count twice.
void apply_events(const Path& file, RecordingFile& recording) {
  std::vector<Event> events = read_events(file, recording.notes);
  std::set<std::string> listed;
  for (const Event& event : events) listed.insert(event.label);
  for (const Event& event : recording.events)
    if (!listed.contains(event.label) && !listed.contains(event.label.substr(event.label.find('/') + 1)))
      events.push_back(event);
  recording.events = std::move(events);
}

void apply_electrodes(const Path& file, RecordingFile& recording) {
  // A data set without positions may still have the table, full of n/a or zeros.
  const NamedTable table(file, {"x"});
  if (std::ranges::all_of(table.rows(),
                          [&](const TableRow& row) { return table.number(row, {"x"}).value_or(0) == 0; }))
    return;
  recording.sensors.electrodes = read_electrodes(file);
  recording.on_head_axes = entities_of(file).contains("space-CapTrak");
}

}  // namespace

std::optional<Path> find_sidecar(const Path& recording, const std::string& ending) {
  constexpr int deepest = 4;  // the data set, the subject, the session and the kind of data
  if (Path own = recording.parent_path() / fmt::format("{}_{}", recording_stem(recording), ending);
      fs::exists(own))
    return own;
  const auto wanted = entities_of(recording);
  std::vector<Path> folders = {fs::absolute(recording).lexically_normal().parent_path()};
  const auto is_root = [](const Path& folder) { return fs::exists(folder / "dataset_description.json"); };
  while (folders.size() < deepest && !is_root(folders.back()))
    folders.push_back(folders.back().parent_path());
  if (!is_root(folders.back())) folders.resize(1);

  for (const Path& folder : folders) {
    std::optional<std::pair<int, Path>> best;
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
      const std::string name = entry.path().filename();
      if (name != ending && !name.ends_with("_" + ending)) continue;
      const std::pair candidate(specificity(entry.path(), wanted), entry.path());
      if (candidate.first >= 0 && (!best || candidate > *best)) best = candidate;
    }
    if (best) return best->second;
  }
  return std::nullopt;
}

void describe_channel(const NamedTable& table, const TableRow& row, Channel& channel) {
  static const std::map<std::string, std::string> types = {
      {"eeg", "eeg"}, {"eog", "eog"},   {"heog", "eog"},  {"veog", "eog"},  {"ecg", "ecg"},
      {"emg", "emg"}, {"trig", "stim"}, {"stim", "stim"}, {"seeg", "seeg"}, {"ecog", "ecog"}};
  // A FIF file knows its MEG coils better than a table does.
  if (const std::string type = lower_case(table.text(row, {"type"}));
      !type.empty() && !type.starts_with("meg"))
    channel.type = types.contains(type) ? types.at(type) : "misc";
  const std::string status = lower_case(table.text(row, {"status"}));
  if (status == "bad" || status == "good") channel.is_bad = status == "bad";
}

void apply_sidecars(const Path& file, RecordingFile& recording) {
  const std::string stem = recording_stem(file);
  const bool is_array = file.extension() == ".npy";  // which has read its channel table already
  if (!stem.ends_with("_eeg") && !stem.ends_with("_meg") && !is_array) return;
  const auto apply = [&](const char* ending, auto&& step) {
    if (const auto sidecar = find_sidecar(file, ending))
      step(recording.files.emplace_back(*sidecar), recording);
  };
  if (!is_array) apply("channels.tsv", apply_channels);
  if (recording.kind == RecordingKind::continuous) apply("events.tsv", apply_events);
  // Coils are placed by the FIF file's own points, so those must stay.
  if (recording.sensors.coils.empty()) apply("electrodes.tsv", apply_electrodes);
  if (const auto frame = find_sidecar(file, "coordsystem.json")) recording.files.push_back(*frame);
}

}  // namespace candle::bids
