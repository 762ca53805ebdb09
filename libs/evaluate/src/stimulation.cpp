#include <algorithm>

#include "candle/formats/stimulation_study.hpp"
#include "candle/geometry/mni152.hpp"
#include "candle/geometry/point_search.hpp"
#include "candle/head/head_settings.hpp"
#include "candle/head/ready_lead_field.hpp"
#include "candle/metrics/localisation.hpp"
#include "epochs.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// From the study's forward solution if it has one, else from the subject's folder or the template.
Head head_of(const StimulationRun& run, HeadOptions options, const Path& subjects) {
  if (!subjects.empty()) options.subject.folder = subjects / run.subject;
  options.sensors = {.electrodes = run.scalp_electrodes().string(), .trans = ""};
  return fs::exists(run.forward_solution()) ? import_head(options, run.forward_solution(), {})
                                            : build_head(options);
}

Point site_on(const Head& head, const StimulationRun& run, const std::string& site) {
  if (head.is_template)
    return mni305_to_mni152().inverse() * read_stimulation_site(run.contacts("MNI152NLin2009aSym"), site);
  if (fs::exists(run.contacts("surface")) || !head.placement.to_scanner)
    return read_stimulation_site(run.contacts("surface"), site);
  return head.placement.to_scanner->inverse()(read_stimulation_site(run.contacts("T1w"), site));
}

/// The first word of the trials' type, such as Q16-17.
std::string site_of(const RecordingFile& epochs) {
  const Stretch& first = epochs.stretches.front();
  const auto site = [](const Stretch& trial) { return std::string(split(trial.label, " \t").front()); };
  if (epochs.kind != RecordingKind::epochs || site(first).empty())
    throw InputError(epochs.files[0],
                     "needs trials, and beside it a table with their zero_time and trial_type");
  if (std::ranges::any_of(epochs.stretches, [&](const Stretch& trial) {
        return site(trial) != site(first) || trial.onset != first.onset;
      }))
    throw InputError(epochs.files[0], "its trials differ in their site or their zero_time");
  if (epochs.end_of(first) * epochs.rate < 1)
    throw InputError(epochs.files[0], "its zero_time lies after the epoch's end");
  return site(first);
}

Sample sample_of(const StimulationRun& run, const std::shared_ptr<const Head>& head, double window_ms) {
  const RecordingFile epochs = open_recording(run.epochs());
  const Point site = site_on(*head, run, site_of(epochs));
  const Points& cortex = head->cortex.mesh.vertices;
  const Eigen::AlignedBox3d box = bounding_box(cortex);
  if (box.exteriorDistance(site) > 10 * millimetre)
    throw InputError(run.name, "its site {} lies outside the brain of {}", site_of(epochs), head->subject);
  if (window_ms == 0) window_ms = run.is_localize_mi() ? 2 : 5;
  Sample sample = averaged_epochs(epochs, *head, 1e-3 * window_ms);
  sample.labels = {.name = {}, .subject = run.subject, .depth_mm = DepthGauge(cortex)(site) / millimetre};
  sample.band_limited = !run.is_localize_mi();
  sample.sources = {PointSearch(head->regions.position).nearest(site)};
  sample.site = site;
  sample.head = head;
  return sample;
}

}  // namespace

std::optional<SampleSet> stimulation_set(const Config& config) {
  if (config.text("eval.stimulation.study").empty()) return std::nullopt;
  const auto runs = find_stimulation_runs(config.resolve(config.text("eval.stimulation.study")));
  const std::string folder = config.text("eval.stimulation.subjects");
  const Path subjects = folder.empty() ? Path() : config.resolve(folder);
  const double window_ms = config.number("eval.stimulation.window_ms", {.low = 0, .high = 1000});
  // A subject's runs come together, so one head is kept.
  const auto load = [=, options = read_head_options(config), head = std::shared_ptr<const Head>(),
                     owner = std::string()](int index) mutable {
    const StimulationRun& run = runs[index];
    if (run.prefix != owner) head = std::make_shared<const Head>(head_of(run, options, subjects));
    owner = run.prefix;
    return sample_of(run, head, window_ms);
  };
  SampleSet set;
  set.condition.experiment = Experiment::stimulation;
  set.load = load;
  for (const StimulationRun& run : runs) set.names.push_back(run.name);
  return set;
}

}  // namespace candle
