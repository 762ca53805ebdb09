#include "candle/dataset/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "candle/head/problem_parts.hpp"
#include "candle/signal/filter.hpp"
#include "candle/signal/preprocessing.hpp"
#include "measurement.hpp"
#include "other_anatomy.hpp"
#include "random_cap.hpp"

namespace candle {
namespace {

Index stored_length(const Catalogue& catalogue, double seconds) {
  return static_cast<Index>(std::ceil(seconds * catalogue.rate));
}

Matrix centred(const ConstMatrixView& signals) { return signals.colwise() - signals.rowwise().mean().eval(); }

/// A window at `rate` Hz, and the stored samples that it is made from.
class Cut {
 public:
  Cut(const Catalogue& catalogue, double rate, double seconds)
      : stored_rate_(catalogue.rate),
        rate_(rate),
        stored_(stored_length(catalogue, seconds)),
        margin_(rate == stored_rate_ ? 0 : 10),
        samples_(std::lround(seconds * rate)) {}

  /// Resampling needs a little of what comes before and after.
  [[nodiscard]] Index inputs() const { return stored_ + 2 * margin_; }

  /// From a random place in a signal of `length` samples, mirrored at its ends. `read(first, count)` gives
  /// [rows, count].
  template <class Read>
  [[nodiscard]] Matrix take(Index length, Random& random, const Read& read) const {
    const Index start = random.below(length - stored_ + 1) - margin_;
    const Index first = std::max<Index>(0, start);
    Matrix within = read(first, std::min(length, start + inputs()) - first);
    if (within.cols() == inputs()) return within;
    std::vector<Index> columns(inputs());
    for (Index i = 0; i < inputs(); ++i) columns[i] = mirrored_index(start + i - first, within.cols());
    return within(Eigen::placeholders::all, columns);
  }

  /// Linear in what was taken.
  [[nodiscard]] Matrix window(const Matrix& taken) const {
    const Matrix resampled = resample(taken, stored_rate_, rate_);
    const Index offset = std::lround(static_cast<double>(margin_) * rate_ / stored_rate_);
    return centred(resampled.middleCols(std::min(offset, resampled.cols() - samples_), samples_));
  }

 private:
  double stored_rate_, rate_;
  Index stored_, margin_, samples_;
};

/// Each split has its own stretch of the recorded noise.
ConstMatrixView recorded_noise_of(const Catalogue& catalogue, Split split) {
  const auto fractions = catalogue.config.numbers("split.fractions", 3);
  const auto edge = [&](int splits) {
    const double before = std::min(1.0, std::accumulate(fractions.begin(), fractions.begin() + splits, 0.0));
    return std::lround(before * static_cast<double>(catalogue.recorded_noise.cols()));
  };
  const auto index = static_cast<int>(split);
  if (fractions[index] == 0) return catalogue.recorded_noise;
  return catalogue.recorded_noise.middleCols(edge(index), edge(index + 1) - edge(index));
}

Window with_eeg(Window window) {
  form_eeg(window);
  return window;
}

template <class List>
List chosen_from(const List& list, const std::vector<int>& indices) {
  List chosen;
  if (!list.empty())
    for (const int index : indices) chosen.push_back(list[index]);
  return chosen;
}

}  // namespace

WindowOptions WindowOptions::from(const Config& config, double rate, std::uint64_t seed) {
  return {.rate = rate,
          .seconds = Preprocessing(config).window,
          .snr_db = config.interval("train.snr_db", {.low = -30, .high = 200}),
          .seed = seed,
          .scenarios = Scenarios(config),
          .noise = SensorNoise(config),
          .mismatch = Mixture(config, "mismatch", mistake_names),
          .conditions = Conditions(config)};
}

void require_windows(const Catalogue& catalogue, const WindowOptions& options) {
  const Index length = stored_length(catalogue, options.seconds);
  if (length > catalogue.samples)
    catalogue.config.reject("dynamics.duration", fmt::format("must hold a window of {} s", options.seconds));
  if (options.scenarios.mixture.share(Scenario::network) < 1 &&
      catalogue.patterns.back().cluster != no_cluster)
    catalogue.config.reject("sources.backgrounds", "must be above 0 for scenarios other than the network");
  const auto stored = stored_mistakes(catalogue.config);
  for (size_t kind = 1; kind < mistake_names.size(); ++kind)
    if (options.mismatch.share(kind) > 0 && !std::ranges::contains(stored, static_cast<Mistake>(kind)))
      catalogue.config.reject("heads.mistakes",
                              fmt::format("must name '{0}' for mismatch.{0}", mistake_names[kind]));
  for (const Split split : all_splits)
    if (options.noise.mixture.share(NoiseKind::recorded) > 0 &&
        recorded_noise_of(catalogue, split).cols() < length)
      catalogue.config.reject("noise.recordings",
                              "must give each split at least a window for noise.recorded");
}

WindowSampler::WindowSampler(const DatasetReader& dataset, Split split, WindowOptions options)
    : dataset_(dataset),
      split_(split),
      options_(std::move(options)),
      band_(Preprocessing(dataset.catalogue().config).band) {
  const Catalogue& catalogue = dataset.catalogue();
  if (!dataset.is_complete())
    throw InputError(dataset.path(), "is unfinished; run simgen again into the same folder");
  require_windows(catalogue, options_);
  for (int index = 0; index < std::ssize(catalogue.simulations); ++index) {
    const SimulationEntry& run = catalogue.simulations[index];
    if (run.split != split) continue;
    Pool& pool = pools_[run.connectome];
    (catalogue.patterns[run.pattern].regions.empty() ? pool.backgrounds : pool.with_sources).push_back(index);
  }
  const double network = options_.scenarios.mixture.share(Scenario::network);
  std::erase_if(pools_, [&](const auto& entry) {
    return (network > 0 && entry.second.with_sources.empty()) ||
           (network < 1 && entry.second.backgrounds.empty());
  });
  for (int index = 0; index < std::ssize(catalogue.heads); ++index)
    if (const HeadEntry& head = catalogue.heads[index];
        head.split == split && pools_.contains(head.connectome) && !dataset.is_skipped(index))
      heads_.push_back(index);

  // A dense resampler's cost grows with the square of the window.
  constexpr Index most_inputs = 512;
  const Cut cut(catalogue, options_.rate, options_.seconds);
  if (options_.factors_at_stored_rate && options_.rate > catalogue.rate && cut.inputs() <= most_inputs &&
      network == 1 && options_.conditions.leave_activity())
    resampler_ = std::make_shared<Matrix>(cut.window(Matrix::Identity(cut.inputs(), cut.inputs())));
}

/// Noise as preprocessing leaves it.
Matrix WindowSampler::draw_noise(const Window& window, const std::vector<int>& channels,
                                 Random& random) const {
  const Index samples = window.samples();
  Matrix noise;
  if (window.noise == NoiseKind::recorded) {
    const ConstMatrixView recorded = recorded_noise_of(dataset_.catalogue(), split_);
    const Cut cut(dataset_.catalogue(), options_.rate, static_cast<double>(samples) / options_.rate);
    noise = cut.window(cut.take(recorded.cols(), random, [&](Index first, Index count) {
      return Matrix(recorded(channels, Eigen::seqN(first, count)));
    }));
  } else {
    noise = window.noise == NoiseKind::white
                ? white_noise(std::ssize(channels), samples, random)
                : options_.noise.coloured(window.problem.sensors, samples, random);
    BandPass(band_.low, band_.high, options_.rate).apply(noise);
    noise = centred(noise);
  }
  if (!window.problem.types.empty()) noise = gain_of_sensor_type(window.problem).asDiagonal() * noise;
  reference_eeg(noise, window.problem.types);
  return noise;
}

std::vector<int> WindowSampler::place_head(Window& window, const DrawnConditions& conditions,
                                           Random& random) const {
  const Catalogue& catalogue = dataset_.catalogue();
  HeadRecord record = dataset_.head(window.head);
  std::vector<int> channels = options_.channels;
  if (channels.empty() && conditions.channels > 0)
    channels = random_cap(record.electrodes, catalogue.channel_types, conditions.channels, random);
  if (channels.empty()) {
    channels.resize(catalogue.channels.size());
    std::ranges::iota(channels, 0);
  }
  const Names types = chosen_from(catalogue.channel_types, channels);
  const auto as_recorded = [&](const Matrix& gain) {
    Matrix rows = gain(channels, Eigen::placeholders::all);
    reference_eeg(rows, types);
    return rows;
  };
  window.gain = as_recorded(record.gain());
  const auto mistake = options_.mismatch.draw<Mistake>(random);
  // A thousand small allocations a window would queue the threads that feed a GPU.
  const bool as_factors = window.resampler && !conditions.refolded;
  window.problem = {
      .gain = mistake == Mistake::none ? window.gain : as_recorded(dataset_.wrong_gain(window.head, mistake)),
      .position = std::move(record.position),
      .area = record.area,
      .neighbours = as_factors ? Neighbours() : catalogue.neighbours,
      .regions = as_factors ? Names() : catalogue.regions,
      .channels = chosen_from(catalogue.channels, channels),
      .sensors = chosen_from(record.electrodes, channels),
      .types = types,
      .rate = options_.rate,
      .is_template = mistake == Mistake::template_head};
  if (conditions.refolded) refold(window, random);
  return channels;
}

void WindowSampler::add_scenario(Window& window, Random& random) const {
  // Made at the filter's own rate, where sharp waves do not alias.
  Preprocessing preprocessing(dataset_.catalogue().config);
  preprocessing.output_rate = options_.rate;
  const double seconds = static_cast<double>(window.activity.cols()) / options_.rate;
  Matrix added = Matrix::Zero(window.activity.rows(), std::lround(seconds * preprocessing.rate) + 1);
  window.sources = options_.scenarios.add_sources(window.scenario, window.problem.neighbours,
                                                  window.problem.position, preprocessing.rate, random, added);
  const Matrix filtered =
      preprocessing.apply(added(window.sources, Eigen::placeholders::all), preprocessing.rate);
  window.activity(window.sources, Eigen::placeholders::all) +=
      centred(filtered.leftCols(window.activity.cols()));
}

Window WindowSampler::compose(Window window, Random& random) const {
  const Catalogue& catalogue = dataset_.catalogue();
  // A stream of their own, so that the same window can be had under other conditions.
  Random chance(Random(random).bits(), Purpose::window_conditions);
  const DrawnConditions conditions = options_.conditions.draw(chance);
  window.sources = catalogue.patterns[catalogue.simulations[window.simulation].pattern].regions;
  const std::vector<int> channels = place_head(window, conditions, chance);

  double seconds = options_.seconds;
  if (conditions.longer && options_.noise.mixture.share(NoiseKind::recorded) == 0)
    seconds = std::max(seconds, std::min(seconds * chance.uniform(1, Conditions::longest),
                                         static_cast<double>(catalogue.samples - 1) / catalogue.rate));
  const Cut cut(catalogue, options_.rate, seconds);
  window.activity = cut.take(catalogue.samples, random, [&](Index first, Index count) {
    const SimulationRecord stored = dataset_.simulation(window.simulation, first, count);
    return Matrix(stored.scale.asDiagonal() * stored.values.cast<float>().transpose());
  });
  if (!window.resampler) window.activity = cut.window(window.activity);
  if (window.scenario != Scenario::network && window.scenario != Scenario::none) {
    if (conditions.averaged) window.activity *= static_cast<float>(chance.log_uniform(0.1, 1));
    add_scenario(window, random);
  }
  if (conditions.flipped) window.activity = -window.activity;
  if (conditions.coarser_atlas) coarsen_atlas(window, chance);

  window.snr_db = random.uniform(options_.snr_db.low, options_.snr_db.high);
  window.noise = options_.noise.mixture.draw<NoiseKind>(random);
  window.sensor_noise = draw_noise(window, channels, random);
  measure(window, conditions, chance);
  return window;
}

Window WindowSampler::compose(std::int64_t index, std::shared_ptr<const Matrix> resampler) const {
  Random random(options_.seed, Purpose::window, {static_cast<int>(split_), index});
  Window window;
  window.resampler = std::move(resampler);
  window.head = heads_[random.below(std::ssize(heads_))];
  window.scenario = options_.scenarios.mixture.draw<Scenario>(random);
  const Pool& pool = pools_.at(dataset_.catalogue().heads[window.head].connectome);
  const std::vector<int>& runs = window.scenario == Scenario::network ? pool.with_sources : pool.backgrounds;
  window.simulation = runs[random.below(std::ssize(runs))];
  return compose(std::move(window), random);
}

Window WindowSampler::draw(std::int64_t index) const { return with_eeg(compose(index, nullptr)); }

Window WindowSampler::draw_factors(std::int64_t index) const { return compose(index, resampler_); }

Window WindowSampler::draw(std::int64_t index, int head, int simulation) const {
  Random random(options_.seed, Purpose::window, {index, head, simulation});
  Window window;
  window.head = head;
  window.simulation = simulation;
  return with_eeg(compose(std::move(window), random));
}

}  // namespace candle
