#include "candle/head/head_cache.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "candle/core/save_file.hpp"
#include "candle/head/subject_atlas.hpp"
#include "subject_files.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes = 1'000'000'000;
constexpr std::string_view prefix = "head-";

/// Empty if the user has no home.
Path cache_folder() {
  for (const auto& [variable, below] : {std::pair("CANDLE_CACHE", ""), std::pair("XDG_CACHE_HOME", "candle"),
                                        std::pair("HOME", ".cache/candle")})
    if (const char* value = std::getenv(variable); value != nullptr && *value != 0)
      return Path(value) / below;
  return {};
}

/// The time of the last change of status also tells of a copy that kept its date.
std::string stamp(const Path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "";
  return fmt::format("{} {} {}.{} {}.{}\n", fs::absolute(file).string(), status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

std::string spell_out(const RecordedSensors& recorded) {
  const ElectrodeTable& table = recorded.sensors.electrodes;
  std::string text = fmt::format("{} {} {} {}", recorded.on_head_axes, has_fif_extension(recorded.origin),
                                 table.names, table.unplaced);
  const auto add = [&](const auto& values) {
    text += fmt::format(" {}", fmt::join(values.data(), values.data() + values.size(), " "));
  };
  add(as_columns(table.positions));
  add(as_columns(table.head_shape));
  for (const auto& fiducial : table.fiducials) add(fiducial.value_or(Point::Zero()));
  for (const MegChannel& coil : recorded.sensors.coils) {
    text += fmt::format(" {} {}", coil.name, coil.type);
    add(coil.placement.matrix());
  }
  return text;
}

/// Removes the entries that have gone unused the longest, and likewise what killed runs left.
void trim(const Path& folder) {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, Path>> entries;
  for (const auto& entry : fs::directory_iterator(folder))
    if (const std::string stem = entry.path().stem();
        stem.starts_with(".partial-") || (stem.starts_with(prefix) && stem.size() == prefix.size() + 24))
      entries.emplace_back(entry.last_write_time(), entry.file_size(), entry.path());
  std::ranges::sort(entries, std::greater());
  for (std::uintmax_t total = 0; const auto& [used, size, file] : entries) {
    total += size;
    if (total > most_bytes) fs::remove(file);
  }
}

std::string with_checksum(const std::string& bytes) {
  return fmt::format("{}{:08x}", bytes, checksum(std::as_bytes(std::span(bytes))));
}

std::string read_picture(const Path& file) {
  const std::string stored = read_bytes(file);
  std::string picture = stored.substr(0, stored.size() - 8);
  if (with_checksum(picture) != stored) throw InputError(file, "is damaged");
  return picture;
}

/// A damaged entry counts as none.
std::optional<BuiltHead> look_up(const Path& file, const Path& picture) {
  try {
    BuiltHead found{
        .head = read_head(file), .picture = picture.empty() ? "" : read_picture(picture), .was_cached = true};
    std::error_code read_only;
    fs::last_write_time(file, fs::file_time_type::clock::now(), read_only);
    return found;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<Path> head_inputs(const HeadOptions& options) {
  const SubjectFiles subject = find_subject_files(options.subject);
  std::vector<Path> files = subject.cortex;
  files.insert(files.end(), subject.shells.begin(), subject.shells.end());
  files.insert(files.end(),
               {subject.bem, subject.t1, subject.labels, options.sensors.electrodes, options.sensors.trans});
  const auto add_from = [&](const Path& folder, const Names& endings) {
    std::error_code no_folder;
    for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, no_folder))
      if (std::ranges::any_of(endings,
                              [&](const auto& ending) { return entry.path().string().ends_with(ending); }))
        files.push_back(entry.path());
  };
  for (const char* part : {"surf", "label", "bem", "mri", "mri/transforms"})
    add_from((subject.folder.empty() ? subject.cortex[0].parent_path() : subject.folder) / part,
             {".sphere.reg", ".annot", "-fiducials.fif", "aparc+aseg.mgz", "talairach.xfm"});
  if (names_atlas_file(options.atlas)) add_from(Path(options.atlas).parent_path(), {".annot", ".gii"});
  if (options.sensors.electrodes.ends_with("electrodes.tsv"))
    add_from(Path(options.sensors.electrodes).parent_path(), {"coordsystem.json"});
  std::erase_if(files, [](const Path& file) { return !fs::is_regular_file(file); });
  std::ranges::sort(files);
  return files;
}

std::string cache_key(const HeadRequest& request) {
  const SensorOptions& sensors = request.options.sensors;
  // The build makes the template anew whenever the code of head models changes.
  std::string text =
      fmt::format("{} {} {} {} {} {}", CANDLE_VERSION, stamp(template_folder() / "bem/inner_skull.surf"),
                  request.options.describe(), sensors.eeg, sensors.meg, request.channels);
  if (request.recorded) text += spell_out(*request.recorded);
  for (const Path& file : head_inputs(request.options)) text += stamp(file);
  return fmt::format("{:016x}{:08x}", std::hash<std::string>()(text),
                     checksum(std::as_bytes(std::span(text))));
}

BuiltHead cached_head(const HeadRequest& request) {
  const Path folder = cache_folder();
  if (folder.empty()) return build_head(request);
  const Path file = folder / fmt::format("{}{}.h5", prefix, cache_key(request));
  const Path picture = request.draw ? Path(file).replace_extension(".png") : Path();
  if (auto found = look_up(file, picture)) return std::move(*found);

  BuiltHead built = build_head(request);
  try {
    write_head(file, built.head);
    if (request.draw) save_file(picture, with_checksum(built.picture));
    trim(folder);
  } catch (const std::runtime_error& error) {
    built.head.notes.push_back(fmt::format("The head model was not cached: {}.", error.what()));
  }
  return built;
}

}  // namespace candle
