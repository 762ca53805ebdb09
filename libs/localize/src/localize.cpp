#include "candle/localize/localize.hpp"

#include <algorithm>
#include <future>
#include <list>
#include <mutex>

#include "candle/core/files.hpp"
#include "candle/head/sensor_subset.hpp"
#include "configuration.hpp"
#include "noise.hpp"
#include "notches.hpp"
#include "result_folder.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

struct KnownHead {
  explicit KnownHead(BuiltHead built)
      : head(std::move(built.head)), anatomy(find_anatomy(head)), was_cached(built.was_cached) {}

  Head head;
  Anatomy anatomy;
  bool was_cached;
};

/// The last few heads. A thread that wants one that another is building waits for it.
class RecentHeads {
 public:
  std::shared_ptr<const KnownHead> get(const RecordingFile& recording, const LocalizeOptions& options,
                                       const Path& file) {
    constexpr size_t kept = 4;
    const bool is_given = !options.head_file.empty();
    const HeadRequest request = is_given ? HeadRequest() : head_request(recording, options, file);
    const std::string key = is_given ? options.head_file.string() : cache_key(request);
    std::unique_lock lock(mutex_);
    auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end())
      found = entries_.emplace(
          entries_.begin(), key, std::async(std::launch::deferred, [request, options, is_given] {
            if (is_given)
              return std::make_shared<const KnownHead>(
                  BuiltHead{.head = read_head(options.head_file), .picture = ""});
            return std::make_shared<const KnownHead>(options.use_cache ? cached_head(request)
                                                                       : build_head(request));
          }));
    const auto head = found->second;
    entries_.resize(std::min(entries_.size(), kept));
    lock.unlock();
    return head.get();
  }

 private:
  using Entry = std::pair<std::string, std::shared_future<std::shared_ptr<const KnownHead>>>;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

void adopt_head(Result& result, const KnownHead& known, const Montage& montage) {
  const Head& head = result.head = with_sensors(known.head, montage.sensors);
  result.anatomy = known.anatomy;
  result.hemispheres = region_hemispheres(head);
  result.notes.insert(result.notes.end(), head.notes.begin(), head.notes.end());
  Names lacking;
  if (result.anatomy.t1.empty()) lacking.emplace_back("MRI slices");
  if (!head.placement.to_scanner) lacking.emplace_back("scanner coordinates or NIfTI");
  if (!head.placement.to_mni) lacking.emplace_back("MNI coordinates");
  if (!lacking.empty() && !head.is_template)
    result.notes.push_back(
        "For want of the subject's mri/T1.mgz or mri/transforms/talairach.xfm, there are no " +
        list_briefly(lacking) + ".");

  if (head.sensors.coils.size() < head.sensors.names.size())
    result.reference = montage.is_referential ? "EEG and lead field were set to the average reference."
                                              : "The lead field was given the channels' derivation.";
  if (montage.projections > 0)
    result.reference += fmt::format(" {} projection vector{} removed from both data and lead field.",
                                    montage.projections, montage.projections > 1 ? "s were" : " was");
}

void require_room(const Result& result) {
  constexpr Index most_values = 64'000'000;
  if (const Index samples = longest_segment(result.plan);
      samples * result.head.lead_field.cols() > most_values)
    throw InputError(
        result.recording,
        "a segment of {} samples in {} regions is over the limit of {} values; see --window and --time",
        samples, result.head.lead_field.cols(), most_values);
}

}  // namespace

struct Localizer::Shared {
  explicit Shared(const MethodOptions& options) : method(options) {}

  Method method;
  RecentHeads heads;
};

Localizer::Localizer(const MethodOptions& method) : shared_(std::make_unique<Shared>(method)) {}

Localizer::~Localizer() = default;

Names Localizer::run(const Path& recording, const LocalizeOptions& options, const Path& out) const {
  const Method& method = shared_->method;
  const RecordingFile contents = open_recording(recording, options.array);
  Result result;
  result.recording = recording;
  result.configuration = describe_job(recording, contents, options, method);
  if (fs::exists(out) && !fs::is_directory(out)) throw InputError(out, "exists and is not a folder");
  if (!options.overwrite && is_up_to_date(out, result.configuration))
    return {out.string() + " is up to date."};

  Names& notes = result.notes = contents.notes;
  const Plan& plan = result.plan =
      make_plan(contents, options.selection, method.preprocessing(), recording, notes);
  std::optional<Covariance> covariance;
  if (!options.noise_covariance.empty()) covariance = read_covariance(options.noise_covariance, contents);
  const auto known = shared_->heads.get(contents, options, recording);
  Montage montage(contents,
                  choose_channels(contents, plan, known->head.sensors, covariance, options, recording, notes),
                  known->head.sensors, notes);
  result.plan.notches = choose_notches(contents, plan, options.selection, montage.rows, notes);
  adopt_head(result, *known, montage);
  require_room(result);
  result.overlay = read_overlay(result.head, options);

  const ExcerptReader reader(contents, plan, montage);
  const Problem problem = problem_with_noise(result.head, contents, plan, montage, reader, covariance, notes);
  result.noise = covariance                 ? "using the given noise covariance"
                 : problem.noise_covariance ? "using a noise covariance from quiet data"
                                            : "without a noise covariance";
  result.neighbours = problem.neighbours;

  const auto white = whiten(problem);
  const Solvers solvers = method.prepare(problem, white, plan, notes);
  result.method = solvers.begin()->second->name();
  result.units = solvers.begin()->second->units();
  create_output_folder(out.parent_path());
  result.solution =
      solve_segments(reader, plan, solvers, problem.neighbours, options.all_activity, out.parent_path());
  if (reader.met_non_numbers())
    notes.emplace_back("Some samples were no numbers; each took the value before it.");
  method.show_strongest(white, problem.noise_covariance.has_value(),
                        std::ranges::contains(options.outputs, "report"), result);
  write_result(out, result, options);

  Names lines = notes;
  if (known->was_cached) lines.emplace_back("The head model came from the cache.");
  const ShownSegment& strongest = result.shown.front().view;
  lines.push_back(fmt::format("Wrote {}, by {}. {}: {}", out.string(), result.method, strongest.title,
                              strongest.layers.front().finding));
  return lines;
}

}  // namespace candle
