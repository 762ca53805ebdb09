#include "candle/dataset/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "candle/signal/filter.hpp"
#include "candle/signal/preprocessing.hpp"

namespace candle {

WindowSampler::WindowSampler(const DatasetReader& dataset, Split split, const WindowOptions& options)
    : dataset_(dataset),
      split_(split),
      options_(options),
      band_(Preprocessing(dataset.catalogue().config).band) {
  const Catalogue& catalogue = dataset.catalogue();
  if (!dataset.is_complete())
    throw InputError(dataset.path(), "is unfinished; run simgen again into the same folder");
  if (std::ceil(options.seconds * catalogue.rate) > static_cast<double>(catalogue.samples))
    throw InputError(dataset.path(), "its simulations are shorter than a window of {} s", options.seconds);
  for (int head = 0; head < std::ssize(catalogue.heads); ++head)
    if (catalogue.heads[head].split == split && !dataset.is_skipped(head)) heads_.push_back(head);
  for (int simulation = 0; simulation < std::ssize(catalogue.simulations); ++simulation)
    if (catalogue.simulations[simulation].split == split) simulations_.push_back(simulation);
}

Matrix WindowSampler::draw_activity(int simulation, Random& random) const {
  const Catalogue& catalogue = dataset_.catalogue();
  const auto stored = static_cast<Index>(std::ceil(options_.seconds * catalogue.rate));
  const Index start = random.below(catalogue.samples - stored + 1);
  // Resampling needs a little of what comes before and after.
  const Index margin = options_.rate == catalogue.rate ? 0 : 10;
  const Index first = std::max<Index>(0, start - margin);
  const SimulationRecord record =
      dataset_.simulation(simulation, first, std::min(catalogue.samples, start + stored + margin) - first);
  const Matrix resampled = resample(record.scale.asDiagonal() * record.values.cast<float>().transpose(),
                                    catalogue.rate, options_.rate);
  const Index samples = std::lround(options_.seconds * options_.rate);
  const Index offset = std::lround(static_cast<double>(start - first) * options_.rate / catalogue.rate);
  const auto window = resampled.middleCols(std::min(offset, resampled.cols() - samples), samples);
  return window.colwise() - window.rowwise().mean().eval();
}

/// White noise as preprocessing leaves it.
Matrix WindowSampler::draw_noise(Index channels, Index samples, Random& random) const {
  Matrix noise(channels, samples);
  for (float& value : noise.reshaped<Eigen::RowMajor>()) value = static_cast<float>(random.normal());
  BandPass(band_.low, band_.high, options_.rate).apply(noise);
  return average_referenced(noise.colwise() - noise.rowwise().mean().eval());
}

Window WindowSampler::draw(std::int64_t index) const {
  const Catalogue& catalogue = dataset_.catalogue();
  Random random(options_.seed, Purpose::window, {static_cast<int>(split_), index});
  Window window;
  window.head = heads_[random.below(std::ssize(heads_))];
  window.simulation = simulations_[random.below(std::ssize(simulations_))];
  HeadRecord head = dataset_.head(window.head);
  window.gain = average_referenced(head.gain());
  window.position = std::move(head.position);
  window.sources = catalogue.patterns[catalogue.simulations[window.simulation].pattern].regions;
  window.activity = draw_activity(window.simulation, random);
  window.eeg = multiply(window.gain, window.activity);

  const double amplitude_ratio = std::pow(10, random.uniform(options_.snr_db.low, options_.snr_db.high) / 20);
  const Matrix noise = draw_noise(window.eeg.rows(), window.eeg.cols(), random);
  window.eeg += static_cast<float>(window.eeg.norm() / (amplitude_ratio * noise.norm())) * noise;
  return window;
}

}  // namespace candle
