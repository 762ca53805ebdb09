#include <utility>

#include "candle/core/log.hpp"
#include "candle/head/head_settings.hpp"
#include "candle/head/mask.hpp"
#include "candle/localize/job_table.hpp"
#include "candle/localize/prepared.hpp"
#include "sample.hpp"

namespace candle {
namespace {

struct Case {
  std::string patient;
  Job job;
  bool was_loaded = false;
};

Sample sample_of(Case& row, const Preprocessing& preprocessing) {
  PreparedSegment segment = prepare_segment(row.job.recording, row.job.options, preprocessing);
  const auto head = std::make_shared<const Head>(std::move(segment.head));
  std::vector<int> resected = regions_covered(*head, vertices_in_mask(*head, row.job.options.resection));
  if (!std::exchange(row.was_loaded, true))
    for (const std::string& note : segment.notes)
      inform("{}: {}", row.job.recording.filename().string(), note);
  return {.labels = {.name = {}, .subject = row.patient},
          .problem = std::move(segment.problem),
          .data = std::move(segment.excerpt),
          .first_scored = segment.first,
          .scored = segment.samples,
          .sources = std::move(resected),
          .head = head};
}

}  // namespace

std::optional<SampleSet> resection_set(const Config& config) {
  if (config.text("eval.resections").empty()) return std::nullopt;
  const Path file = config.resolve(config.text("eval.resections"));
  const JobTable table(file);
  // The settings' subjects and cap are those of the simulations.
  LocalizeOptions options;
  options.head = read_head_options(config);
  options.head.subject.folder.clear();
  options.head.sensors = {};
  std::vector<Case> cases;
  Names names;
  for (const TableRow& row : table.rows()) {
    const Job& job = cases
                         .emplace_back(table.text(row, {"patient", "subject", "head", "mask", "resection"}),
                                       table.job(row, options))
                         .job;
    if (job.options.resection.empty()) throw InputError(file, "line {} needs a mask", row.line);
    names.push_back(fmt::format("{:03}-{}", cases.size(), recording_stem(job.recording)));
  }
  return SampleSet{.condition = {.experiment = Experiment::resection},
                   .names = names,
                   .load = [cases, preprocessing = Preprocessing(config)](int index) mutable {
                     return sample_of(cases[index], preprocessing);
                   }};
}

}  // namespace candle
