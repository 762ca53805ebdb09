#include "configuration.hpp"

#include <fmt/ranges.h>

#include "candle/core/files.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// Two recordings of one name may have the same size and date, so their first samples count too.
std::uint32_t inputs_stamp(const RecordingFile& recording, std::vector<Path> files) {
  files.insert(files.end(), recording.files.begin(), recording.files.end());
  std::string stamps;
  for (const Path& file : files)
    if (fs::is_regular_file(file))
      stamps +=
          fmt::format("{}@{} ", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count());
  const Matrix first = recording.read(recording.all_rows(), 0, std::min<Index>(recording.samples(), 256));
  return checksum(std::as_bytes(std::span(first.data(), first.size())),
                  checksum(std::as_bytes(std::span(stamps))));
}

}  // namespace

std::string describe_job(const Path& file, const RecordingFile& recording, const LocalizeOptions& options,
                         const Method& method) {
  std::string yaml;
  std::vector<Path> files = options.head_file.empty() ? head_inputs(options.head) : std::vector<Path>();
  const auto add = [&](const char* key, const auto& value) { yaml += fmt::format("{}: {}\n", key, value); };
  const auto add_file = [&](const char* key, const Path& path) {
    add(key, fmt::format("{:?}", files.emplace_back(path).string()));
  };
  const auto add_range = [&](const char* key, const std::optional<Range>& range) {
    add(key, range ? fmt::format("[{}, {}]", range->low, range->high) : "null");
  };
  const Selection& selection = options.selection;
  const Preprocessing usual = method.preprocessing();
  const auto& regularisation = method.options().regularisation;
  add_file("recording", file.filename());
  files.pop_back();
  add("method", method.options().name);
  add_file("model", method.model_file());
  add("regularisation", regularisation ? fmt::to_string(*regularisation) : "null");
  add_file("head", options.head_file);
  if (options.head_file.empty()) yaml += options.head.describe();
  add("channels", options.channels);
  add("bad", options.bad_channels);
  add("array_rate", options.array.rate);
  add_range("band", selection.filter ? std::optional(selection.band.value_or(usual.band)) : std::nullopt);
  add("notch", selection.notches ? fmt::format("{}", *selection.notches) : "null");
  add("window", selection.window);
  add_range("time", selection.time);
  add("event", selection.events);
  add_file("events", selection.event_file);
  add_range("epoch", selection.epoch);
  add("average", selection.average ? fmt::to_string(*selection.average) : "null");
  add_range("baseline", selection.baseline);
  add("keep_offset", selection.keep_offset);
  add_range("noise_time", selection.noise_time);
  add_file("noise_cov", options.noise_covariance);
  add_file("resection", options.resection);
  add_file("contacts", options.contacts);
  add("contacts_frame", fmt::format("{:?}", options.contacts_frame));
  add("write", options.outputs);
  add("all_activity", options.all_activity);
  add("version", CANDLE_VERSION);
  add("inputs_stamp", fmt::format("\"{:08x}\"", inputs_stamp(recording, files)));
  return yaml;
}

}  // namespace candle
