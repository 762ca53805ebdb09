#include "candle/dataset/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "candle/signal/filter.hpp"
#include "candle/signal/preprocessing.hpp"

namespace candle {
namespace {

Index stored_length(const Catalogue& catalogue, const WindowOptions& options) {
  return static_cast<Index>(std::ceil(options.seconds * catalogue.rate));
}

Matrix centred(const ConstMatrixView& signals) { return signals.colwise() - signals.rowwise().mean().eval(); }

/// A window from a random place in a stored signal of `length` samples. `read(first, count)` gives
/// [rows, count].
template <class Read>
Matrix cut_window(const Catalogue& catalogue, const WindowOptions& options, Index length, Random& random,
                  const Read& read) {
  const Index stored = stored_length(catalogue, options);
  const Index start = random.below(length - stored + 1);
  // Resampling needs a little of what comes before and after.
  const Index margin = options.rate == catalogue.rate ? 0 : 10;
  const Index first = std::max<Index>(0, start - margin);
  const Matrix resampled =
      resample(read(first, std::min(length, start + stored + margin) - first), catalogue.rate, options.rate);
  const Index samples = std::lround(options.seconds * options.rate);
  const Index offset = std::lround(static_cast<double>(start - first) * options.rate / catalogue.rate);
  return centred(resampled.middleCols(std::min(offset, resampled.cols() - samples), samples));
}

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
  window.eeg = multiply(window.gain, window.activity);
  if (const double level = window.sensor_noise.norm(); level > 0)
    window.eeg += static_cast<float>(window.eeg.norm() / (std::pow(10, window.snr_db / 20) * level)) *
                  window.sensor_noise;
  return window;
}

}  // namespace

WindowOptions WindowOptions::from(const Config& config, double rate, std::uint64_t seed) {
  return {.rate = rate,
          .seconds = Preprocessing(config).window,
          .snr_db = config.interval("train.snr_db", {.low = -30, .high = 200}),
          .seed = seed,
          .scenarios = Scenarios(config),
          .noise = SensorNoise(config)};
}

void require_windows(const Catalogue& catalogue, const WindowOptions& options) {
  const Index length = stored_length(catalogue, options);
  if (length > catalogue.samples)
    catalogue.config.reject("dynamics.duration", fmt::format("must hold a window of {} s", options.seconds));
  if (options.scenarios.mixture.share(Scenario::network) < 1 &&
      catalogue.patterns.back().cluster != no_cluster)
    catalogue.config.reject("sources.backgrounds", "must be above 0 for scenarios other than the network");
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
}

/// Noise as preprocessing leaves it.
Matrix WindowSampler::draw_noise(NoiseKind kind, const Points& electrodes, Index samples,
                                 Random& random) const {
  if (kind == NoiseKind::recorded) {
    const ConstMatrixView recorded = recorded_noise_of(dataset_.catalogue(), split_);
    return average_referenced(
        cut_window(dataset_.catalogue(), options_, recorded.cols(), random,
                   [&](Index first, Index count) { return recorded.middleCols(first, count); }));
  }
  Matrix noise = kind == NoiseKind::white ? white_noise(std::ssize(electrodes), samples, random)
                                          : options_.noise.coloured(electrodes, samples, random);
  BandPass(band_.low, band_.high, options_.rate).apply(noise);
  return average_referenced(centred(noise));
}

Window WindowSampler::compose(int head, int simulation, Scenario scenario, Random& random) const {
  const Catalogue& catalogue = dataset_.catalogue();
  HeadRecord record = dataset_.head(head);
  Window window;
  window.head = head;
  window.simulation = simulation;
  window.scenario = scenario;
  window.gain = average_referenced(record.gain());
  window.problem = {.gain = window.gain,
                    .position = record.position,
                    .area = record.area,
                    .neighbours = catalogue.neighbours,
                    .regions = catalogue.regions,
                    .channels = catalogue.channels,
                    .sensors = record.electrodes,
                    .rate = options_.rate};
  window.sources = catalogue.patterns[catalogue.simulations[simulation].pattern].regions;
  window.activity = cut_window(catalogue, options_, catalogue.samples, random, [&](Index first, Index count) {
    const SimulationRecord stored = dataset_.simulation(simulation, first, count);
    return Matrix(stored.scale.asDiagonal() * stored.values.cast<float>().transpose());
  });
  if (scenario != Scenario::network) {
    // Made at the filter's own rate, where sharp waves do not alias.
    Preprocessing preprocessing(catalogue.config);
    preprocessing.output_rate = options_.rate;
    Matrix added =
        Matrix::Zero(window.activity.rows(), std::lround(options_.seconds * preprocessing.rate) + 1);
    window.sources = options_.scenarios.add_sources(scenario, catalogue.neighbours, record.position,
                                                    preprocessing.rate, random, added);
    if (!window.sources.empty()) {
      const Matrix filtered =
          preprocessing.apply(added(window.sources, Eigen::placeholders::all), preprocessing.rate);
      window.activity(window.sources, Eigen::placeholders::all) +=
          centred(filtered.leftCols(window.activity.cols()));
    }
  }
  window.snr_db = random.uniform(options_.snr_db.low, options_.snr_db.high);
  window.noise = options_.noise.mixture.draw<NoiseKind>(random);
  window.sensor_noise = draw_noise(window.noise, record.electrodes, window.activity.cols(), random);
  return window;
}

Window WindowSampler::draw(std::int64_t index) const { return with_eeg(draw_factors(index)); }

Window WindowSampler::draw_factors(std::int64_t index) const {
  Random random(options_.seed, Purpose::window, {static_cast<int>(split_), index});
  const int head = heads_[random.below(std::ssize(heads_))];
  const auto scenario = options_.scenarios.mixture.draw<Scenario>(random);
  const Pool& pool = pools_.at(dataset_.catalogue().heads[head].connectome);
  const std::vector<int>& runs = scenario == Scenario::network ? pool.with_sources : pool.backgrounds;
  return compose(head, runs[random.below(std::ssize(runs))], scenario, random);
}

Window WindowSampler::draw(std::int64_t index, int head, int simulation) const {
  Random random(options_.seed, Purpose::window, {index, head, simulation});
  return with_eeg(compose(head, simulation, Scenario::network, random));
}

}  // namespace candle
