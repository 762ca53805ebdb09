#pragma once

#include <optional>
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
  Simulations(const Config& config, int regions);

  [[nodiscard]] std::vector<SimulationEntry> entries(int patterns) const;
  [[nodiscard]] Index stored_samples() const { return schedule_.samples / decimation_; }
  [[nodiscard]] double stored_rate() const { return stored_rate_; }
  [[nodiscard]] Index node_steps_per_run() const { return regions_ * schedule_.steps(); }

  /// Room for `compute`. Fresh memory for each batch would cost a tenth of its time in page faults.
  struct Scratch {
    LargeBuffer signals;
    std::vector<SimulationRecord> records;
  };
  [[nodiscard]] Scratch make_scratch() const;

  /// Simulates, filters and packs up to `trials_per_batch` of the catalogue's simulations into
  /// `scratch.records`, on the GPU of that number if one is given.
  void compute(const Catalogue& catalogue, const Connectome& connectome, std::span<const int> indices,
               std::optional<int> gpu, Scratch& scratch) const;

 private:
  void pack_regions(float* signals, int first_region, int count,
                    std::vector<SimulationRecord>& records) const;

  int regions_;
  std::string mass_;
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
