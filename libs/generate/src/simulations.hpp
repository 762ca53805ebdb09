#pragma once

#include <span>
#include <vector>

#include "candle/core/large_buffer.hpp"
#include "candle/dataset/layout.hpp"
#include "candle/dynamics/integrator.hpp"
#include "candle/signal/filter.hpp"

namespace candle {

/// The runs of a data set: the `dynamics` settings.
class Simulations {
 public:
  Simulations(const Config& config, Connectome connectome);

  [[nodiscard]] std::vector<SimulationEntry> entries(int patterns) const;
  [[nodiscard]] const Connectome& connectome() const { return connectome_; }
  [[nodiscard]] Index stored_samples() const { return schedule_.samples / decimation_; }
  [[nodiscard]] double stored_rate() const { return stored_rate_; }
  [[nodiscard]] Index node_steps_per_run() const { return connectome_.regions() * schedule_.steps(); }

  /// Room for `compute`, worth keeping from one call to the next.
  [[nodiscard]] LargeBuffer make_scratch() const;

  /// Simulates, filters and packs up to `trials_per_batch` of the catalogue's simulations.
  [[nodiscard]] std::vector<SimulationRecord> compute(const Catalogue& catalogue,
                                                      std::span<const int> indices,
                                                      const LargeBuffer& scratch) const;

 private:
  void pack_regions(float* signals, int first_region, int count,
                    std::vector<SimulationRecord>& records) const;

  Connectome connectome_;
  std::vector<double> mean_input_;
  std::vector<double> noise_gain_;
  int trials_;
  std::uint64_t seed_;
  BandPass filter_;
  double stored_rate_;
  Index decimation_;
  Schedule schedule_;
};

}  // namespace candle
