#include "training_data.hpp"

#include <algorithm>

namespace candle {

void WindowSeries::add(const DatasetReader& dataset, Split split, WindowOptions options) {
  if (samplers_.emplace_back(dataset, split, std::move(options)).empty()) samplers_.pop_back();
}

size_t WindowSeries::head_count() const {
  size_t count = 0;
  for (const WindowSampler& sampler : samplers_) count += sampler.head_count();
  return count;
}

Window WindowSeries::draw_factors(std::int64_t index) const {
  Window window = sampler(index).draw_factors(index);
  if (told_gain_is_true_) window.gain = window.problem.gain;
  return window;
}

TrainingData::TrainingData(const TrainingRequest& request)
    : datasets_(request.datasets.begin(), request.datasets.end()),
      config_(Config::load(request.config_file, request.overrides)) {
  config_.adopt(catalogue().config, dataset_sections());
  for (const DatasetReader& dataset : datasets_) {
    const Catalogue& own = dataset.catalogue();
    if (const auto key = own.config.first_difference(config_, {"signal.rate", "signal.band"}))
      throw InputError(dataset.path(), "has another {} than {}", *key, datasets_.front().path().string());
    Config config = config_;
    config.adopt(own.config, dataset_sections());
    const double rate = config.number("model.rate", {.low = own.rate, .high = 2000});
    for (const Split split : all_splits) {
      // Runs of any seed are scored on the same windows.
      const std::uint64_t seed = split == Split::training ? config.seed() : own.config.seed();
      WindowSeries& series = series_[static_cast<int>(split)];
      Config drawing = config;
      if (split == Split::training && config.flag("train.template_head")) {
        drawing.set("mismatch={none: 0, conductivity: 0, electrodes: 0, both: 0, template: 1}");
        series.believe_told_gain();
      }
      WindowOptions options = WindowOptions::from(drawing, rate, seed);
      options.factors_at_stored_rate = std::ranges::all_of(
          datasets_, [&](const DatasetReader& other) { return other.catalogue().rate == own.rate; });
      series.add(dataset, split, std::move(options));
    }
    // Only the first must serve every purpose.
    for (const Split split : {Split::training, Split::validation})
      if (windows(split).empty())
        throw InputError(dataset.path(), "has no head or no simulation for {}; it needs at least two of each",
                         split == Split::training ? "training" : "validation");
  }
}

HeadRecord TrainingData::example_head() const {
  return datasets_.front().head(windows(Split::training).draw_factors(0).head);
}

std::string TrainingData::identity() const {
  std::string text;
  for (const DatasetReader& dataset : datasets_) text += dataset.identity();
  return text;
}

void TrainingData::require_one_layout() const {
  if (Conditions(config_).change_shapes())
    throw InputError(
        "conditions.channels, conditions.coarser_atlas, conditions.shorter and conditions.longer",
        "must be 0 for an architecture that takes one cap, one atlas and one length");
  if (std::ranges::any_of(catalogue().channel_types, [](const auto& type) { return type != "eeg"; }))
    throw InputError(datasets_.front().path(), "has MEG channels, and the architecture {} takes EEG alone",
                     config_.text("model.architecture"));
  for (const DatasetReader& dataset : datasets_)
    if (dataset.catalogue().channels != catalogue().channels ||
        dataset.catalogue().regions != catalogue().regions)
      throw InputError(dataset.path(), "has another cap or atlas than {}, and the architecture {} takes one",
                       datasets_.front().path().string(), config_.text("model.architecture"));
}

}  // namespace candle
