#include "candle/localize/localize.hpp"

#include <algorithm>
#include <numeric>

#include "candle/core/files.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/formats/recordings.hpp"
#include "candle/inverse/sloreta.hpp"
#include "result.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

constexpr double activity_budget_bytes = 128e6;
constexpr std::array<const char*, 3> output_names = {"sources.h5", "peaks.tsv", "report.html"};

/// When a file last changed, and its size: enough to notice that it is another.
std::string stamp(const Path& file) {
  if (!fs::is_regular_file(file)) return "";
  return fmt::format("{}@{} ", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count());
}

Head with_channels(Head head, const std::vector<int>& electrodes) {
  head.sensors = select_sensors(head.sensors, electrodes);
  head.lead_field = head.lead_field(electrodes, Eigen::indexing::all).eval();
  return head;
}

/// A long recording's activity would fill the disk, so only the strongest segments keep theirs.
void solve_segments(const Solver& solver, Result& result) {
  const Index count = std::ssize(result.segments);
  const Neighbours neighbours = region_neighbours(result.head.cortex.mesh, result.head.atlas);
  const auto segment_bytes =
      static_cast<double>(sizeof(float) * neighbours.size() * result.preprocessing.window_samples());
  const Index kept = std::clamp<Index>(std::lround(activity_budget_bytes / segment_bytes), 1, count);
  result.estimates.resize(count);
  result.peaks.resize(count);
  Progress progress("localising", count);
  parallel_for(count, [&](Index segment) {
    Estimate& estimate = result.estimates[segment] = solver.apply(result.segments[segment].eeg);
    result.peaks[segment] =
        find_peaks(estimate, neighbours, result.segments[segment].onset, result.preprocessing.output_rate);
    if (kept < count) estimate.activity = {};
    progress.advance();
  });
  result.by_strength.resize(count);
  std::iota(result.by_strength.begin(), result.by_strength.end(), 0);
  std::ranges::stable_sort(result.by_strength, std::greater(),
                           [&](int segment) { return result.estimates[segment].map.maxCoeff(); });
  parallel_for(kept < count ? kept : 0, [&](Index place) {
    const int segment = result.by_strength[place];
    result.estimates[segment] = solver.apply(result.segments[segment].eeg);
  });
}

void write_result(const Result& result, const Solver* comparison, const Path& out) {
  const auto write_all = [&](const Path& folder) {
    fs::create_directory(folder);
    write_sources(folder / output_names[0], result);
    write_bytes(folder / output_names[1], peaks_table(result));
    write_bytes(folder / output_names[2], result_page(result, comparison));
  };
  if (!fs::exists(out) || fs::is_empty(out)) {
    write_atomically(out, write_all);
    return;
  }
  // The user's own files in the folder stay. sources.h5 goes first and comes last, as the mark of a whole
  // result.
  const Path fresh = out / ".fresh";
  fs::remove_all(fresh);
  write_atomically(fresh, write_all);
  fs::remove(out / output_names[0]);
  for (const char* name : {output_names[1], output_names[2], output_names[0]})
    fs::rename(fresh / name, out / name);
  fs::remove(fresh);
}

}  // namespace

Localizer::Localizer(LocalizeOptions options) : options_(std::move(options)) {
  if (options_.method.empty()) options_.method = options_.model.empty() ? "sloreta" : "candle";
  if (options_.method != "candle" && options_.method != "sloreta")
    throw InputError("--method", "is '{}', but must be candle or sloreta", options_.method);
  if (options_.method == "candle") {
    if (options_.model.empty()) throw InputError("--method", "candle needs a --model from candle-train");
    preprocessing_ = model_.emplace(options_.model).preprocessing();
  }
  if (options_.window > 0) preprocessing_.window = options_.window;
  if (!options_.head_file.empty()) head_ = read_head(options_.head_file);
}

std::string Localizer::describe_job(const Path& recording) const {
  const Path model = model_ ? model_->file() : Path();
  std::string stamps;
  const SubjectOptions& subject = options_.head.subject;
  std::vector<Path> files = {recording,
                             model,
                             options_.head_file,
                             options_.head.atlas,
                             options_.head.sensors.electrodes,
                             options_.head.sensors.trans,
                             subject.mri};
  for (const auto& list : {subject.cortex, subject.shells})
    files.insert(files.end(), list.begin(), list.end());
  std::error_code no_folder;
  for (const char* part : {"", "surf", "label", "mri", "mri/transforms", "bem", "bem/watershed"})
    if (!subject.folder.empty())
      for (const auto& entry : fs::directory_iterator(subject.folder / part, no_folder))
        files.push_back(entry.path());
  for (const Path& file : files) stamps += stamp(file);
  return fmt::format(
      "recording: {:?}\nmethod: {}\nmodel: {:?}\nhead: {:?}\n{}band: [{}, {}]\nrate: {}\nwindow: "
      "{}\nversion: {}\ninputs_stamp: \"{:08x}\"\n",
      recording.filename().string(), options_.method, model.string(), options_.head_file.string(),
      options_.head_file.empty() ? options_.head.describe() : head_->configuration, preprocessing_.band.low,
      preprocessing_.band.high, preprocessing_.output_rate, preprocessing_.window, CANDLE_VERSION,
      checksum(std::as_bytes(std::span(stamps))));
}

const Head& Localizer::head_for(const Names& channels) {
  if (!head_ || (options_.head_file.empty() && channels != head_channels_)) {
    head_ = build_head(options_.head, channels);
    head_channels_ = channels;
  }
  return *head_;
}

void Localizer::run(const Path& recording, const Path& out) {
  require_file(recording);
  Result result;
  result.recording = recording;
  result.configuration = describe_job(recording);
  result.preprocessing = preprocessing_;
  if (fs::exists(out) && !fs::is_directory(out)) throw InputError(out, "exists and is not a folder");
  const auto is_there = [&](const char* name) { return fs::exists(out / name); };
  if (!options_.overwrite && std::ranges::any_of(output_names, is_there)) {
    if (sources_configuration(out / output_names[0]) != result.configuration)
      throw InputError(
          out,
          "holds results from another recording or other options; choose another --out, or give --overwrite");
    if (std::ranges::all_of(output_names, is_there)) {
      inform("{} is up to date.", out.string());
      return;
    }
  }

  RecordingFile contents = open_recording(recording);
  if (contents.rate < 20 || contents.rate > 1e5)
    throw InputError(recording, "is sampled at {:.4g} Hz; EEG needs 20 Hz to 100 kHz", contents.rate);
  const Head& head = head_for(eeg_channel_names(
      contents, options_.head_file.empty() && options_.head.sensors.electrodes.empty(), recording));
  Names electrodes = head.sensors.names;
  std::fill_n(electrodes.begin(), head.sensors.coils.size(), "(MEG)");  // no EEG channel may match a coil
  const ChannelChoice channels = choose_channels(contents, electrodes, recording, result.notes);
  result.segments = cut_segments(std::exchange(contents, {}), channels, preprocessing_);
  result.head = with_channels(head, channels.electrodes);
  result.notes.insert(result.notes.end(), head.notes.begin(), head.notes.end());
  if (!head.placement.to_mni)
    result.notes.emplace_back(
        "The subject has no mri/transforms/talairach.xfm, so there are no MNI coordinates.");

  const Sloreta sloreta(average_referenced(result.head.gain()));
  const std::unique_ptr<Solver> network =
      model_ ? model_->prepare(problem_of(result.head, preprocessing_.output_rate), result.notes) : nullptr;
  const Solver& solver = network ? *network : static_cast<const Solver&>(sloreta);
  result.method = solver.name();
  result.units = solver.units();
  solve_segments(solver, result);
  write_result(result, network ? &sloreta : nullptr, out);
  for (const auto& note : result.notes) log_line(note);
  inform("Wrote {}, by {}.", (out / output_names[2]).string(), result.method);
}

}  // namespace candle
