#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>

#include "bids.hpp"
#include "candle/core/files.hpp"
#include "file_names.hpp"
#include "recording_readers.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

RecordingFile open_by_name(const Path& file, const ArrayOptions& array) {
  const std::string extension = extension_of(file);
  if (extension == ".vhdr") return open_brainvision(file);
  if (extension == ".fif") return open_fif(file);
  if (extension == ".set") return open_eeglab(file);
  if (extension == ".npy") return open_npy(file, array);
  for (const char* other : {".vhdr", ".set"})
    if (const Path header = Path(file).replace_extension(other);
        (extension == ".eeg" || extension == ".vmrk" || extension == ".dat" || extension == ".fdt") &&
        fs::exists(header))
      throw InputError(file, "is only a part of a recording; name {}", header.filename().string());
  return open_edf(file);
}

/// As MNE-Python numbers them.
void make_names_unique(std::vector<Channel>& channels) {
  std::map<std::string, int> uses;
  std::map<std::string, int> seen;
  for (const Channel& channel : channels) ++uses[channel.name];
  for (Channel& channel : channels) {
    if (channel.site.empty()) channel.site = channel.name;
    if (uses[channel.name] > 1) channel.name += fmt::format("-{}", seen[channel.name]++);
  }
}

/// MNE-Python marks where it has joined two recordings, and EEGLAB's mark survives an export.
void break_at_joins(Recording& recording) {
  if (recording.kind != RecordingKind::continuous || recording.stretches.empty()) return;
  std::vector<Index> breaks;
  for (const Event& event : recording.events) {
    if (event.label != "boundary" && event.label != "EDGE boundary") continue;
    const auto after = std::ranges::upper_bound(recording.stretches, event.onset, {}, &Stretch::onset);
    if (after == recording.stretches.begin() || !(event.onset < recording.end_of(after[-1]))) continue;
    // EEGLAB's lies half a sample before the join.
    breaks.push_back(after[-1].first + std::lround((event.onset - after[-1].onset) * recording.rate + 0.25));
  }
  recording.break_at(breaks);
}

/// NAME-1.fif beside NAME.fif, or the like in BIDS.
bool is_later_part(const Path& file) {
  static const std::regex number(R"(-[1-9]\d*(?=\.fif))");
  static const std::regex later_in_bids("_split-(?!0*1_)");
  const std::string name = file.filename();
  const std::string first = std::regex_replace(name, number, "");
  return std::regex_search(name, later_in_bids) || (first != name && fs::exists(file.parent_path() / first));
}

bool is_recording(const Path& file) {
  static const std::regex other_fif(
      R"([-_](cov|trans|fwd|inv|bem|sol|src|head|dense|ica|proj|eve|annot|fiducials|info|crosstalk_meg)\.fif)");
  const std::string extension = extension_of(file);
  if (extension == ".fif")
    return !std::regex_search(file.filename().string(), other_fif) && !is_later_part(file);
  if (extension == ".npy") return find_channel_table(file).has_value();
  return extension == ".edf" || extension == ".bdf" || extension == ".vhdr" || extension == ".set";
}

std::vector<Path> search_folder(const Path& folder) {
  static const Names passed_over = {"derivatives", "sourcedata", "code", "stimuli", "ieeg", "sub-emptyroom"};
  std::vector<Path> found;
  std::set<Path> visited = {fs::canonical(folder)};  // links may lead to one folder twice, or in a circle
  const auto options =
      fs::directory_options::skip_permission_denied | fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator entry(folder, options), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    std::error_code broken_link;
    const bool is_folder = entry->is_directory(broken_link);
    if (name.starts_with('.') || std::ranges::contains(passed_over, name) ||
        (is_folder && !visited.insert(fs::canonical(entry->path())).second))
      entry.disable_recursion_pending();
    else if (!is_folder && is_recording(entry->path()))
      found.push_back(entry->path());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

double checked_rate(double rate, const Path& file) {
  if (std::isnan(rate) || rate < 1e-4 || rate > 1e7)
    throw InputError(file, "claims a sampling rate of {:.4g} Hz; it must be from 0.0001 Hz to 10 MHz", rate);
  return rate;
}

RecordingFile open_recording(const Path& file, const ArrayOptions& array) {
  require_file(file);
  RecordingFile recording = open_by_name(file, array);
  recording.files.insert(recording.files.begin(), file);
  make_names_unique(recording.channels);
  bids::apply_sidecars(file, recording);
  std::ranges::stable_sort(recording.events, {}, &Event::onset);
  break_at_joins(recording);
  return recording;
}

std::vector<Path> find_recordings(const Path& folder) {
  std::vector<Path> found = search_folder(folder);
  if (found.empty() && fs::is_directory(folder / "derivatives"))
    found = search_folder(folder / "derivatives");
  if (found.empty())
    throw InputError(folder, "holds no EDF, BDF, BrainVision, FIF, EEGLAB or NumPy recording");
  return found;
}

std::string recording_stem(const Path& file) { return without_gz(file).stem(); }

std::vector<Event> read_events(const Path& file, Names& notes) {
  if (extension_of(file) == ".edf" || extension_of(file) == ".bdf") return open_edf(file).events;
  const NamedTable table(file, {"onset"});
  std::vector<Event> events;
  for (const TableRow& row : table.rows()) {
    const std::string label = table.text(row, {"trial_type", "description", "label", "type", "value"});
    if (const auto onset = table.seconds(row, "onset"))
      events.push_back({.onset = *onset,
                        .duration = table.seconds(row, "duration").value_or(0),
                        .label = label.empty() ? "event" : label});
  }
  if (events.size() < table.rows().size())
    notes.push_back(fmt::format("Left out, for want of an onset: {} of the events in {}.",
                                table.rows().size() - events.size(), file.filename().string()));
  return events;
}

}  // namespace candle
