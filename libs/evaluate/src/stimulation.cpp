#include <algorithm>
#include <cmath>

#include "candle/formats/stimulation_study.hpp"
#include "candle/geometry/mni152.hpp"
#include "candle/geometry/point_search.hpp"
#include "candle/head/head_settings.hpp"
#include "candle/head/ready_lead_field.hpp"
#include "candle/metrics/localisation.hpp"
#include "candle/signal/preprocessing.hpp"
#include "real_data.hpp"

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

/// The trials' average, and its noise covariance from their baselines, which end 50 ms before the pulse.
void average_trials(const RecordingFile& epochs, const std::vector<int>& rows, Index pulse, Sample& sample) {
  constexpr double loading = 0.1;  // MNE-Python's default for regularising a covariance
  constexpr float microvolts = 1e6F;
  const Index baseline = std::max<Index>(0, pulse - std::lround(0.05 * epochs.rate));
  const Index channels = std::ssize(rows);
  const auto trials = static_cast<float>(epochs.stretches.size());
  sample.data.setZero(channels, epochs.stretches[0].count);
  Matrix scatter = Matrix::Zero(channels, channels);
  for (const Stretch& stretch : epochs.stretches) {
    Matrix trial = read_referenced(epochs, rows, stretch.first, stretch.count);
    if (baseline > 1) {
      trial.colwise() -= trial.leftCols(baseline).rowwise().mean().eval();
      const Matrix quiet = microvolts * trial.leftCols(baseline);
      multiply_add(quiet, quiet.transpose(), scatter, 1 / (trials * static_cast<float>(baseline - 1)));
    }
    sample.data += trial / trials;
  }
  if (scatter.isZero(0)) return;
  const Matrix referenced_white = average_referenced(Matrix::Identity(channels, channels));
  sample.problem.noise_covariance =
      (scatter + static_cast<float>(loading) * scatter.diagonal().mean() * referenced_white).cast<double>() /
      (trials * microvolts * microvolts);
}

Sample sample_of(const StimulationRun& run, const std::shared_ptr<const Head>& head, double window_ms) {
  const RecordingFile epochs = open_recording(run.epochs());
  const Index pulse = std::lround(-epochs.stretches[0].onset * epochs.rate);
  const Point site = site_on(*head, run, site_of(epochs));
  const Points& cortex = head->cortex.mesh.vertices;
  const Eigen::AlignedBox3d box = bounding_box(cortex);
  if (box.exteriorDistance(site) > 10 * millimetre)
    throw InputError(run.name, "its site {} lies outside the brain of {}", site_of(epochs), head->subject);
  std::vector<int> rows;
  Sample sample{
      .labels = {.name = {}, .subject = run.subject, .depth_mm = DepthGauge(cortex)(site) / millimetre},
      .problem = problem_for(*head, epochs, rows),
      .data = {},
      .band_limited = !run.is_localize_mi(),
      .sources = {PointSearch(head->regions.position).nearest(site)},
      .site = site,
      .head = head};
  average_trials(epochs, rows, pulse, sample);
  if (window_ms == 0) window_ms = run.is_localize_mi() ? 2 : 5;
  const Index reach = std::lround(1e-3 * window_ms * epochs.rate);
  sample.first_scored = std::max<Index>(0, pulse - reach);
  sample.scored = std::min(sample.data.cols(), pulse + reach + 1) - sample.first_scored;
  return sample;
}

}  // namespace

std::optional<SampleSet> stimulation_set(const Config& config) {
  if (config.text("eval.stimulation.study").empty()) return std::nullopt;
  const auto runs = find_stimulation_runs(config.resolve(config.text("eval.stimulation.study")));
  const std::string folder = config.text("eval.stimulation.subjects");
  const Path subjects = folder.empty() ? Path() : config.resolve(folder);
  const double window_ms = config.number("eval.stimulation.window_ms", {.low = 0, .high = 1000});
  SampleSet set{.condition = {.experiment = Experiment::stimulation},
                .names = {},
                .load = [=, options = read_head_options(config), last = LastHead()](int index) mutable {
                  const StimulationRun& run = runs[index];
                  return sample_of(run, last.get(run.prefix, [&] { return head_of(run, options, subjects); }),
                                   window_ms);
                }};
  for (const StimulationRun& run : runs) set.names.push_back(run.name);
  return set;
}

}  // namespace candle
