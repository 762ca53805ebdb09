#include "candle/evaluate/evaluate.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/core/log.hpp"
#include "report.hpp"
#include "tables.hpp"

namespace candle {
namespace {

std::vector<SampleSet> sample_sets(const Config& config) {
  std::vector<SampleSet> sets = simulated_sets(config);
  const auto validation = sets.empty() ? nullptr : sets.front().validation;
  for (auto set : {stimulation_set(config), resection_set(config)})
    if (set) {
      set->validation = validation;
      sets.push_back(std::move(*set));
    }
  if (sets.empty())
    throw InputError("there is nothing to score; give --dataset, --stimulation or --resections");
  return sets;
}

std::string reference_among(const Config& config, const std::vector<Contender>& contenders) {
  if (config.text("eval.reference").empty()) return contenders.front().name;
  Names names;
  for (const Contender& contender : contenders) names.push_back(contender.name);
  return config.choice("eval.reference", names);
}

/// Chooses settings without a sample's own subject: on the rest of a real study if it is large enough, else
/// on simulations.
class Tuner {
 public:
  Tuner(const World& world, const std::vector<Contender>& contenders, bool enabled)
      : world_(world), contenders_(contenders), enabled_(enabled) {}

  Tuned operator()(const SampleSet& set) {
    constexpr size_t fewest_subjects = 3;
    if (enabled_ && set.condition.experiment != Experiment::simulated &&
        set.names.size() >= fewest_subjects) {
      const Trials trials(world_, set, contenders_);
      Tuned tuned{.choices = {}, .basis = "for each subject, the best on the other subjects"};
      for (const Labels& sample : trials.samples())
        if (!tuned.choices.contains(sample.subject))
          tuned.choices[sample.subject] = trials.best(sample.subject);
      if (tuned.choices.size() >= fewest_subjects) return tuned;
    }
    if (!set.validation)
      return {.choices = {{"", Choices(contenders_.size())}}, .basis = "the defaults, and Otsu's"};
    Choices& choices = on_simulations_[set.validation.get()];
    if (choices.empty()) choices = Trials(world_, *set.validation, contenders_).best();
    return {.choices = {{"", choices}},
            .basis = fmt::format("the best by Dice on {} simulated validation windows",
                                 set.validation->names.size())};
  }

 private:
  const World& world_;
  const std::vector<Contender>& contenders_;
  bool enabled_;
  std::map<const SampleSet*, Choices> on_simulations_;
};

void write_text(const Path& file, const std::string& text) {
  write_atomically(file, [&](const Path& temporary) { write_bytes(temporary, text); });
}

/// Another program's folder may have a config.yaml or a report.html of its own.
void claim_folder(const Path& out, std::optional<FolderLock>& lock) {
  create_output_folder(out);
  lock.emplace(out);
  if (std::filesystem::exists(out / "scores.tsv")) return;
  for (const char* name : {"config.yaml", "report.html", "summary.tsv", "tables.md"})
    if (std::filesystem::exists(out / name))
      throw InputError(out, "holds a {} that is not from candle-eval; choose another --out", name);
}

void write_tables(const Path& out, const std::vector<Summary>& summaries,
                  const std::vector<Contender>& contenders) {
  write_text(out / "scores.tsv", as_tsv(score_rows(summaries)));
  write_text(out / "summary.tsv", as_tsv(summary_rows(summaries)));
  write_text(out / "calibration.tsv", as_tsv(calibration_rows(summaries)));
  write_text(out / "tuning.tsv", as_tsv(tuning_rows(summaries, contenders)));
  std::string tables;
  for (const Summary& summary : summaries)
    tables += fmt::format("## {}\n\n{}\n{}\n\n", summary.results.condition.title(),
                          as_markdown(main_table(summary)), caption_of(summary));
  write_text(out / "tables.md", tables);
  fmt::print("{}", tables);
}

}  // namespace

int evaluate(const World& world, const Config& config, const Path& out) {
  std::vector<SampleSet> sets;
  std::vector<Contender> contenders;
  std::string reference;
  std::optional<FolderLock> lock;
  int pictures = 0;
  bool tune = false;
  world.agree([&] {
    pictures = config.integer("eval.pictures", {.low = 0, .high = 100});
    tune = config.flag("eval.tune");
    sets = sample_sets(config);
    contenders = read_contenders(config);
    reference = reference_among(config, contenders);
    if (world.is_root()) claim_folder(out, lock);
  });

  Tuner tuner(world, contenders, tune);
  std::vector<Summary> summaries;
  size_t skipped = 0;
  for (const SampleSet& set : sets) {
    summaries.push_back(summarise(score(world, set, contenders, tuner(set)), reference));
    skipped += summaries.back().results.skipped.size();
  }
  world.agree([&] {
    if (!world.is_root()) return;
    for (const Summary& summary : summaries) std::ranges::for_each(summary.results.skipped, log_line);
    write_tables(out, summaries, contenders);
    write_text(out / "config.yaml", config.yaml());
    write_text(out / "report.html", report_page(sets, summaries, contenders, pictures));
  });
  return static_cast<int>(skipped);
}

int export_inputs(const World& world, const Config& config, const Path& out) {
  Names skipped;
  world.agree([&] {
    if (!world.is_root()) return;
    const std::vector<SampleSet> sets = sample_sets(config);
    create_output_folder(out);
    skipped = write_inputs(out / "inputs.h5", sets, config);
    std::ranges::for_each(skipped, log_line);
  });
  return static_cast<int>(skipped.size());
}

}  // namespace candle
