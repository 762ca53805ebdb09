#include "simulations.hpp"

#include <algorithm>
#include <cmath>

#include "candle/dynamics/cuda.hpp"
#include "candle/signal/preprocessing.hpp"

namespace candle {
namespace {

static_assert(BandPass::lanes == trials_per_batch);

constexpr int regions_per_pack = 32;  // a cache line of each stored sample
constexpr double largest_scratch_bytes = 16e9;

BandPass band_pass_of(const Preprocessing& preprocessing) {
  return {preprocessing.band.low, preprocessing.band.high, preprocessing.rate};
}

Index whole_ratio(const Config& config, const std::string& faster, const std::string& slower) {
  const double ratio = config.number(faster, {.low = 1, .high = 1e5}) / config.number(slower);
  if (ratio < 1 || ratio != std::floor(ratio))
    config.reject(slower, fmt::format("must divide {}, which is {}", faster, config.text(faster)));
  return std::lround(ratio);
}

}  // namespace

Simulations::Simulations(const Config& config, int regions)
    : regions_(regions),
      mass_(config.choice("dynamics.mass", mass_names())),
      mean_input_(config.numbers("dynamics.mean_input", 0, {.low = 0, .high = 1})),
      noise_gain_(config.numbers("dynamics.noise_gain", mean_input_.size(), {.low = 0, .high = 100})),
      trials_(config.integer("dynamics.trials", {.low = 1, .high = 1000})),
      seed_(config.seed()),
      filter_(band_pass_of(Preprocessing(config))),
      // Any slower, and what the filter lets through above its band would alias.
      stored_rate_(config.number(
          "dynamics.stored_rate",
          {.low = std::min(2.75 * Preprocessing(config).band.high, Preprocessing(config).rate)})),
      decimation_(whole_ratio(config, "signal.rate", "dynamics.stored_rate")) {
  const double step_rate = config.number("dynamics.step_rate", {.low = 500, .high = 1e5});
  schedule_ = {
      .step = static_cast<float>(1000 / step_rate),
      .burn_in_steps = std::lround(config.number("dynamics.burn_in", {.low = 0, .high = 600}) * step_rate),
      .steps_per_sample = whole_ratio(config, "dynamics.step_rate", "signal.rate"),
      .samples = decimation_ *
                 std::lround(config.number("dynamics.duration", {.low = 0.1, .high = 600}) * stored_rate_)};
  if (static_cast<double>(regions_ * schedule_.samples * trials_per_batch * sizeof(float)) >
      largest_scratch_bytes)
    config.reject("dynamics.duration",
                  "would take over 16 GB a thread with this atlas; use more trials instead");
}

std::vector<SimulationEntry> Simulations::entries(int patterns) const {
  std::vector<SimulationEntry> runs;
  for (int pattern = 0; pattern < patterns; ++pattern)
    for (int condition = 0; condition < std::ssize(mean_input_); ++condition)
      for (int trial = 0; trial < trials_; ++trial)
        runs.push_back({.pattern = pattern, .condition = condition, .trial = trial});
  return runs;
}

Simulations::Scratch Simulations::make_scratch() const {
  return {.signals = LargeBuffer(regions_ * schedule_.samples * trials_per_batch), .records = {}};
}

void Simulations::pack_regions(float* signals, int first_region, int count,
                               std::vector<SimulationRecord>& records) const {
  using Lanes = Eigen::Array<float, 1, trials_per_batch>;
  using Packed = Eigen::Array<std::int16_t, regions_per_pack, trials_per_batch, Eigen::RowMajor>;
  std::vector<Packed> packed(stored_samples(), Packed::Zero());
  for (int offset = 0; offset < count; ++offset) {
    float* signal = signals + (first_region + offset) * schedule_.samples * trials_per_batch;
    filter_.apply_interleaved(signal, schedule_.samples);
    const auto sample = [&](Index t) { return Lanes::Map(signal + t * decimation_ * trials_per_batch); };
    Lanes largest = Lanes::Constant(1e-20F);
    for (Index t = 0; t < stored_samples(); ++t) largest = largest.max(sample(t).abs());
    if (!sample(0).allFinite())
      throw std::runtime_error("the simulation diverged; lower dynamics.row_sum or raise dynamics.step_rate");

    const Lanes scale = largest / 32767;
    const Lanes inverse = scale.inverse();
    constexpr float rounder = 0x1.8p23F;  // adding it and taking it away rounds to the nearest integer
    for (Index t = 0; t < stored_samples(); ++t)
      packed[t].row(offset) = (sample(t) * inverse + rounder - rounder).cast<std::int16_t>();
    for (Index lane = 0; lane < std::ssize(records); ++lane)
      records[lane].scale[first_region + offset] = scale[lane];
  }
  for (Index t = 0; t < stored_samples(); ++t)
    for (Index lane = 0; lane < std::ssize(records); ++lane)
      records[lane].values.row(t).segment(first_region, count) = packed[t].col(lane).head(count).transpose();
}

void Simulations::compute(const Catalogue& catalogue, const Connectome& connectome,
                          std::span<const int> indices, std::optional<int> gpu, Scratch& scratch) const {
  std::vector<Trial> trials;
  for (const int index : indices) {
    const SimulationEntry& run = catalogue.simulations[index];
    const double amplitude = 0.0195 * noise_gain_[run.condition];
    trials.push_back(
        {.sources = catalogue.patterns[run.pattern].regions,
         .mean_input = static_cast<float>(mean_input_[run.condition]),
         .noise_intensity = static_cast<float>(amplitude * amplitude / 2),
         .noise_key = Random(seed_, Purpose::neural_noise, {run.pattern, run.condition, run.trial}).bits()});
  }
  Schedule schedule = schedule_;
  schedule.mass = mass_;
  if (gpu)
    cuda::simulate(*gpu, connectome, trials, schedule, scratch.signals.data());
  else
    simulate(connectome, trials, schedule, scratch.signals.data());

  scratch.records.resize(indices.size());
  for (SimulationRecord& record : scratch.records) {
    record.values.resize(stored_samples(), regions_);
    record.scale.resize(regions_);
  }
  for (int first = 0; first < regions_; first += regions_per_pack)
    pack_regions(scratch.signals.data(), first, std::min(regions_per_pack, regions_ - first),
                 scratch.records);
}

}  // namespace candle
