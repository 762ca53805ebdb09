#include "common/infer_options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace candle {
namespace {

constexpr Range any_time = {.low = -1e9, .high = 1e9};

Range parse_range(const char* option, const std::string& text, Range allowed) {
  const auto fields = split(text, ",");
  const auto low = parse_number(fields.front());
  const auto high = parse_number(fields.back());
  if (fields.size() != 2 || !low || !high || *low > *high || *low < allowed.low || *high > allowed.high)
    throw InputError(option,
                     "is '{}', but must be two numbers from {} to {} with a comma between, the lower first",
                     text, allowed.low, allowed.high);
  return {.low = *low, .high = *high};
}

std::vector<double> parse_notches(const std::string& list) {
  std::vector<double> notches;
  if (list == "none") return notches;
  for (const auto field : split(list, ",")) notches.push_back(parse_number(field).value_or(0));
  if (std::ranges::min(notches) < 10)
    throw InputError("--notch",
                     "is '{}', but must be none, or frequencies of at least 10 Hz with commas between", list);
  return notches;
}

template <class Store>
auto* text(const char* name, Store store) {
  return po::value<std::string>()->value_name(name)->notifier(store);
}

auto* file_into(Path& file) {
  return text("FILE", [&file](const std::string& name) { file = name; });
}

auto* range_into(std::optional<Range>& range, const char* option, Range allowed = any_time) {
  return text("FROM,TO", [&range, option, allowed](const std::string& value) {
    range = parse_range(option, value, allowed);
  });
}

auto* number_into(double& number, const char* option, const char* unit, Range allowed) {
  return po::value(&number)->value_name(unit)->notifier([option, allowed](double value) {
    if (std::isnan(value) || value < allowed.low || value > allowed.high)
      throw InputError(option, "is {}, but must be from {} to {}", value, allowed.low, allowed.high);
  });
}

void require_one_of(const char* option, const std::string& value, const Names& allowed) {
  if (!std::ranges::contains(allowed, value))
    throw InputError(option, "is '{}', but must be one of {}", value, fmt::join(allowed, ", "));
}

auto* choice_into(std::string& choice, const char* option, const Names& allowed) {
  return po::value(&choice)
      ->value_name(fmt::format("{}", fmt::join(allowed, "|")))
      ->notifier([option, allowed](const std::string& value) { require_one_of(option, value, allowed); });
}

template <class Action>
auto* flag(Action action) {
  return po::bool_switch()->notifier([action](bool is_given) {
    if (is_given) action();
  });
}

void add_selection_options(CommandLine& command_line, Selection& selection) {
  auto add = command_line.add();
  add("time", range_into(selection.time, "--time"),
      "seconds to localise: from the event in an epoch or average, else from the start");
  add("window", number_into(selection.window, "--window", "SECONDS", {.low = 1e-4, .high = 60}),
      "the length of a segment (default: 1, or a whole epoch)");
  add("event", po::value(&selection.events)->value_name("NAME"),
      "average the events, annotations or epochs of this name; may be repeated");
  add("events", file_into(selection.event_file),
      "take events from this table (onset, trial_type) or EDF+ file");
  add("epoch", range_into(selection.epoch, "--epoch", {.low = -60, .high = 60}),
      "seconds around each event (default: -0.3,0.5)");
  add("average", flag([&] { selection.average = true; }), "average each type of event or epoch");
  add("no-average", flag([&] { selection.average = false; }), "localise each epoch by itself");
  add("band",
      text("LOW,HIGH",
           [&](const std::string& value) {
             selection.band = parse_range("--band", value, {.low = 0.05, .high = 5000});
             if (selection.band->high - selection.band->low < 0.1)
               throw InputError("--band", "must be at least 0.1 Hz wide");
           }),
      "the pass band in Hz (default: 0.5,45)");
  add("notch", text("HZ,...|none", [&](const std::string& list) { selection.notches = parse_notches(list); }),
      "frequencies of hum to remove (default: 50 or 60, if the mains hum outside the band)");
  add("no-filter", flag([&] { selection.filter = false; }),
      "neither filter nor resample, as for stimulation artefacts");
  add("baseline",
      text("FROM,TO|none",
           [&](const std::string& value) {
             selection.keep_offset = value == "none";
             if (!selection.keep_offset) selection.baseline = parse_range("--baseline", value, any_time);
           }),
      "seconds that give the zero level and the noise covariance (default: only the level, from before the "
      "event)");
  add("noise-time", range_into(selection.noise_time, "--noise-time"),
      "a quiet stretch of the recording that gives the noise covariance");
}

}  // namespace

void add_infer_options(CommandLine& command_line, LocalizeOptions& options) {
  add_selection_options(command_line, options.selection);
  auto add = command_line.add();
  add("noise-cov", file_into(options.noise_covariance),
      "the noise covariance of a single trial: a -cov.fif, or a matrix in V^2");
  add("channels", choice_into(options.channels, "--channels", {"all", "eeg", "meg", "mag", "grad"}),
      "which to use (default: all)");
  add("bad",
      text("A,B,...",
           [&](const std::string& list) {
             for (const auto name : words(list, ",")) options.bad_channels.emplace_back(trimmed(name));
           }),
      "channels to leave out");
  add("channel-table", file_into(options.array.channel_table),
      "the channels of a .npy (default: STEM_channels.tsv beside it)");
  add("rate", number_into(options.array.rate, "--rate", "HZ", {.low = 20, .high = 1e5}),
      "the sampling rate of a .npy (default: its table's)");
  add("resection", file_into(options.resection), "a .label or a mask volume, to draw over the cortex");
  add("contacts", file_into(options.contacts), "a table of intracranial contacts, likewise");
  add("contacts-frame",
      choice_into(options.contacts_frame, "--contacts-frame", {"scanner", "surface", "mni"}),
      "their coordinates (default: scanner)");
  add("write",
      text("A,B,...|none",
           [&](const std::string& list) {
             options.outputs.clear();
             for (const auto name : words(list == "none" ? std::string_view() : list, ","))
               require_one_of("--write", options.outputs.emplace_back(name), optional_outputs);
           }),
      fmt::format("which of {} to write (default: all)", fmt::join(optional_outputs, ", ")).c_str());
  add("all-activity", po::bool_switch(&options.all_activity),
      "keep the time courses of every segment, however large");
  add("overwrite", po::bool_switch(&options.overwrite), "replace results that are in the way");
}

}  // namespace candle
