#include "candle/evaluate/evaluate.hpp"

#include <algorithm>

#include "candle/core/log.hpp"
#include "candle/core/replacing.hpp"
#include "exchange.hpp"
#include "report.hpp"
#include "spread.hpp"
#include "tables.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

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

/// What would otherwise end the run only when the set's turn comes. Real samples may be left out, and then
/// need no estimate, so of those only the first that can be read is tried.
void require_inputs(const SampleSet& set, const std::vector<Contender>& contenders) {
  Names needed = set.condition.experiment == Experiment::simulated ? set.names : Names();
  Names skipped;
  for (int index = 0; needed.empty() && index < std::ssize(set.names); ++index)
    if (load_or_skip(set, index, skipped)) needed = {set.names[index]};
  if (needed.empty()) throw InputError("no sample could be read. " + skipped.at(0));
  for (const Contender& contender : contenders)
    if (const auto* stored = std::get_if<StoredEstimates>(&contender.source)) stored->require(needed);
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

constexpr const char* scores_name = "scores.tsv";

[[noreturn]] void refuse_other_settings(const Path& culprit) {
  throw InputError(culprit, "holds results of other settings; choose another --out, or give --overwrite");
}

/// Another program's folder may have a config.yaml or a report.html of its own.
void require_free(const Path& out, const Config& config, bool overwrite) {
  if (is_half_replaced(out, scores_name)) return;
  if (fs::exists(out / scores_name)) {
    if (!overwrite && (!fs::exists(out / "config.yaml") || read_bytes(out / "config.yaml") != config.yaml()))
      refuse_other_settings(out);
    return;
  }
  for (const char* name :
       {"config.yaml", "report.html", "summary.tsv", "tables.md", "calibration.tsv", "tuning.tsv"})
    if (fs::exists(out / name))
      throw InputError(out, "holds a {} that is not from candle-eval; choose another --out", name);
}

void write_tables(const Path& folder, const std::vector<Summary>& summaries,
                  const std::vector<Contender>& contenders) {
  std::string tables;
  for (const Summary& summary : summaries)
    tables += fmt::format("## {}\n\n{}\n{}\n\n", summary.results.condition.title(),
                          as_markdown(main_table(summary)), caption_of(summary));
  fmt::print("{}", tables);  // first, so that a full disk does not take them
  write_bytes(folder / "tables.md", tables);
  write_bytes(folder / scores_name, as_tsv(score_rows(summaries)));
  write_bytes(folder / "summary.tsv", as_tsv(summary_rows(summaries)));
  write_bytes(folder / "calibration.tsv", as_tsv(calibration_rows(summaries)));
  write_bytes(folder / "tuning.tsv", as_tsv(tuning_rows(summaries, contenders)));
}

}  // namespace

int evaluate(const World& world, const Config& config, const Path& out, bool overwrite) {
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
    if (!world.is_root()) return;
    lock.emplace(out);
    require_free(out, config, overwrite);
    for (const SampleSet& set : sets) require_inputs(set, contenders);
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
    const Workplace work(out / "scores");
    write_atomically(work.fresh(), [&](const Path& folder) {
      fs::create_directory(folder);
      write_tables(folder, summaries, contenders);
      write_bytes(folder / "config.yaml", config.yaml());
      write_bytes(folder / "report.html", report_page(sets, summaries, contenders, pictures));
    });
    replace_files(work.fresh(), out, scores_name, {});
  });
  return static_cast<int>(skipped);
}

int export_inputs(const World& world, const Config& config, const Path& out, bool overwrite) {
  Names skipped;
  world.agree([&] {
    if (!world.is_root()) return;
    const std::vector<SampleSet> sets = sample_sets(config);
    const FolderLock lock(out);
    const Path file = out / "inputs.h5";
    if (!overwrite && fs::exists(file) && inputs_configuration(file) != config.yaml())
      refuse_other_settings(file);
    skipped = write_inputs(file, sets, config);
    std::ranges::for_each(skipped, log_line);
  });
  return static_cast<int>(skipped.size());
}

}  // namespace candle
