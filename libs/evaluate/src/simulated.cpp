#include <algorithm>
#include <map>

#include "candle/dataset/sampler.hpp"
#include "candle/geometry/fitting.hpp"
#include "candle/geometry/point_search.hpp"
#include "candle/head/head_settings.hpp"
#include "candle/head/subject_atlas.hpp"
#include "candle/metrics/localisation.hpp"
#include "channel_subset.hpp"
#include "sample.hpp"

namespace candle {
namespace {

constexpr Range window_counts = {.low = 1, .high = 1e4};
constexpr const char* any_patterns = "all";

/// Weights of the `mismatch` settings by the name of a lead field: "true" is the one without a mistake.
const char* mismatch_kind(const std::string& lead_field) {
  return lead_field == "true" ? "none" : lead_field.c_str();
}

const Names& lead_field_names() {
  static const Names names = {"true", "conductivity", "electrodes", "both", "template"};
  return names;
}

/// What the `mismatch` settings ask for: one kind, or "mixed".
std::string configured_lead_field(const Config& config) {
  Names kinds = lead_field_names();
  std::erase_if(kinds, [&](const auto& kind) {
    return config.number(fmt::format("mismatch.{}", mismatch_kind(kind))) == 0;
  });
  return kinds.size() == 1 ? kinds.front() : "mixed";
}

Names lead_fields_of(const Config& config, const Catalogue& catalogue) {
  Names chosen = config.texts("eval.lead_fields");
  for (const std::string& name : chosen)
    if (!std::ranges::contains(lead_field_names(), name))
      config.reject("eval.lead_fields", "must list some of " + list_briefly(lead_field_names()));
  if (!chosen.empty()) return chosen;
  chosen = {configured_lead_field(config)};
  if (chosen.front() == "true")
    std::ranges::copy(catalogue.config.texts("heads.mistakes"), std::back_inserter(chosen));
  return chosen;
}

/// One split of a data set, under one kind of lead field.
class Windows {
 public:
  Windows(std::shared_ptr<const DatasetReader> dataset, Split split, Config config,
          const std::string& lead_field, const Names& channels = {})
      : dataset_(std::move(dataset)),
        sampler_(*dataset_, split, options(std::move(config), lead_field, channels)),
        trained_on_(dataset_->catalogue().patterns.size()) {
    for (const SimulationEntry& run : dataset_->catalogue().simulations)
      if (run.split == Split::training) trained_on_[run.pattern] = true;
  }

  [[nodiscard]] bool empty() const { return sampler_.empty(); }

  /// Whether the test split has windows of "seen", "unseen" or "all" patterns.
  [[nodiscard]] bool offers(const std::string& patterns, const Config& config) const {
    const Catalogue& catalogue = dataset_->catalogue();
    const double network = Scenarios(config).mixture.share(Scenario::network);
    if (patterns == any_patterns || (patterns == "unseen" && network < 1)) return true;
    return network > 0 && std::ranges::any_of(catalogue.simulations, [&](const SimulationEntry& run) {
             return run.split == Split::test && !catalogue.patterns[run.pattern].regions.empty() &&
                    trained_on_[run.pattern] == (patterns == "seen");
           });
  }

  /// Each index has draws of its own, of which the first that suits is taken.
  [[nodiscard]] Sample sample(int index, const std::string& patterns) const {
    constexpr std::int64_t most_draws = 2000;
    for (std::int64_t draw = 0; draw < most_draws; ++draw) {
      Window window = sampler_.draw(index * most_draws + draw);
      const bool seen = window.scenario == Scenario::network &&
                        trained_on_[dataset_->catalogue().simulations[window.simulation].pattern];
      if (patterns == any_patterns || seen == (patterns == "seen")) return sample_of(std::move(window));
    }
    throw InputError(dataset_->path(), "has too few windows of {} patterns; see eval.patterns", patterns);
  }

 private:
  [[nodiscard]] WindowOptions options(Config config, const std::string& lead_field,
                                      const Names& channels) const {
    for (const std::string& kind : lead_field_names())
      if (lead_field != "mixed")
        config.set(fmt::format("mismatch.{}={}", mismatch_kind(kind), kind == lead_field ? 1 : 0));
    WindowOptions chosen = WindowOptions::from(config, dataset_->catalogue().rate, config.seed());
    chosen.channels = channel_rows(channels, *dataset_);
    return chosen;
  }

  [[nodiscard]] Sample sample_of(Window window) const {
    Labels labels{.name = {},
                  .subject = dataset_->catalogue().heads[window.head].name,
                  .scenario = scenario_names[static_cast<size_t>(window.scenario)],
                  .noise = noise_names[static_cast<size_t>(window.noise)],
                  .snr_db = window.snr_db};
    if (!window.sources.empty()) {
      const DepthGauge depth(window.problem.position);
      double sum = 0;
      for (const int region : window.sources) sum += depth(window.problem.position[region]);
      labels.depth_mm = sum / static_cast<double>(window.sources.size()) / millimetre;
      labels.extent_cm2 = 1e4 * window.problem.area(window.sources).sum();
    }
    return {.labels = labels,
            .problem = std::move(window.problem),
            .data = std::move(window.eeg),
            .sources = std::move(window.sources),
            .activity = std::move(window.activity)};
  }

  std::shared_ptr<const DatasetReader> dataset_;
  WindowSampler sampler_;
  std::vector<bool> trained_on_;
};

/// The template with the data set's atlas. Where that atlas is a subject's own, or has moved, each vertex
/// goes to the nearest region.
Head template_with_atlas(const Config& made_with, const Problem& problem) {
  Subject subject = load_cortex_only({});
  Atlas atlas;
  try {
    atlas = load_atlas(subject, name_or_file(made_with, made_with.text("heads.atlas")), subject.notes);
  } catch (const InputError&) {
    atlas = {};
  }
  if (atlas.names != problem.regions) {
    const Points& vertices = subject.cortex.mesh.vertices;
    const PointSearch search(transformed(problem.position, align_clouds(problem.position, vertices).map));
    atlas = {.names = problem.regions, .vertex_region = {}};
    for (const Point& vertex : vertices) atlas.vertex_region.push_back(search.nearest(vertex));
  }
  return head_without_lead_field(subject, std::move(atlas), {});
}

SampleSet set_of(const Condition& condition, const std::shared_ptr<const Windows>& windows,
                 const std::string& prefix, int count) {
  SampleSet set{.condition = condition, .names = {}, .load = [=](int index) {
                  return windows->sample(index, condition.patterns);
                }};
  for (int index = 0; index < count; ++index)
    set.names.push_back(
        fmt::format("{}-{}-{}-{:05}", prefix, condition.lead_field, condition.channels, index));
  return set;
}

/// The first of each list, and then each other entry with the first of the other lists.
std::vector<Condition> conditions_of(const Config& config, const Windows& test, const Names& lead_fields) {
  Names patterns = config.texts("eval.patterns");
  for (const std::string& kind : patterns)
    if (kind != "seen" && kind != "unseen" && kind != any_patterns)
      config.reject("eval.patterns", "must list some of seen, unseen, all");
  std::erase_if(patterns, [&](const auto& kind) { return !test.offers(kind, config); });
  if (patterns.empty()) config.reject("eval.patterns", "the data set's test split has no such pattern");
  const Names& channels = config.texts("eval.channels");
  if (channels.empty()) config.reject("eval.channels", "must list all, a count or a cap");

  const Condition first{.experiment = Experiment::simulated,
                        .patterns = patterns[0],
                        .lead_field = lead_fields[0],
                        .channels = channels[0]};
  std::vector conditions{first};
  const auto vary = [&](std::string Condition::* factor, const Names& levels) {
    for (const std::string& level : levels) {
      if (std::ranges::contains(conditions, level, factor)) continue;
      conditions.push_back(first);
      conditions.back().*factor = level;
    }
  };
  vary(&Condition::patterns, patterns);
  vary(&Condition::lead_field, lead_fields);
  vary(&Condition::channels, channels);
  return conditions;
}

}  // namespace

std::vector<SampleSet> simulated_sets(const Config& config) {
  if (config.text("eval.dataset").empty()) return {};
  const auto open = [&](const char* key) {
    return std::make_shared<const DatasetReader>(config.resolve(config.text(key)));
  };
  const auto dataset = open("eval.dataset");
  const auto tuning = config.text("eval.tuning_dataset").empty() ? dataset : open("eval.tuning_dataset");
  const Names lead_fields = lead_fields_of(config, dataset->catalogue());
  const Windows first(dataset, Split::test, config, lead_fields[0]);
  if (first.empty()) throw InputError(dataset->path(), "has no head and simulation in its test split");

  std::vector<SampleSet> sets;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const SampleSet>> validations;
  for (Condition condition : conditions_of(config, first, lead_fields)) {
    auto& validation = validations[{condition.lead_field, condition.channels}];
    const Names channels = choose_channels(condition.channels, *dataset, config);
    condition.channels = Path(condition.channels).stem().string();
    if (config.flag("eval.tune") && !validation) {
      const auto windows =
          std::make_shared<const Windows>(tuning, Split::validation, config, condition.lead_field, channels);
      if (windows->empty())
        throw InputError(tuning->path(),
                         "has no validation split; name a data set with --tune, or --set eval.tune=false");
      Condition of_any = condition;
      of_any.patterns = any_patterns;
      validation = std::make_shared<const SampleSet>(
          set_of(of_any, windows, "validation", config.integer("eval.tuning_windows", window_counts)));
    }
    sets.push_back(
        set_of(condition,
               std::make_shared<const Windows>(dataset, Split::test, config, condition.lead_field, channels),
               condition.patterns, config.integer("eval.windows", window_counts)));
    sets.back().validation = validation;
    sets.back().stand_in_head = [dataset](const Problem& problem) {
      return template_with_atlas(dataset->catalogue().config, problem);
    };
  }
  return sets;
}

}  // namespace candle
