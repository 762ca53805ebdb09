#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "candle/core/config.hpp"
#include "candle/head/problem.hpp"

namespace candle {

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

enum class Experiment : std::uint8_t { simulated, stimulation, resection };

inline constexpr std::array experiment_names = {"simulated", "stimulation", "resection"};

/// What scores are broken down by.
struct Labels {
  std::string name;  ///< of the sample; no other has it, and it can name a file
  std::string subject = {};
  std::string scenario = {};
  std::string noise = {};
  double snr_db = missing;
  double depth_mm = missing;
  double extent_cm2 = missing;
};

/// Data with a known answer.
struct Sample {
  [[nodiscard]] auto scored_data() const { return data.middleCols(first_scored, scored); }

  Labels labels;
  Problem problem;
  Matrix data;
  Index first_scored = 0;  ///< the rest of `data` is context, for the methods that need it
  Index scored = data.cols();
  bool band_limited = true;  ///< whether the data survive resampling to a model's rate
  std::vector<int> sources = {};
  Matrix activity = {};                   ///< of a simulation, [regions, samples]
  std::optional<Point> site = {};         ///< of a stimulation
  std::shared_ptr<const Head> head = {};  ///< null for a simulation, whose cortex is not stored
};

/// The last three are those of a simulation.
struct Condition {
  [[nodiscard]] const char* experiment_name() const {
    return experiment_names[static_cast<size_t>(experiment)];
  }
  [[nodiscard]] std::string title() const;

  Experiment experiment;
  std::string patterns = {};
  std::string lead_field = {};
  std::string channels = {};
};

/// The samples of one condition, in an order that keeps a subject's together.
struct SampleSet {
  Condition condition;
  Names names;
  std::function<Sample(int)> load;  ///< for one thread at a time
  /// Simulations to tune on. Sets that have the same are tuned once.
  std::shared_ptr<const SampleSet> validation = {};
  /// A cortex to draw on, for samples that have none.
  std::function<Head(const Problem&)> stand_in_head = {};
};

/// The first condition, and then those that differ from it in one respect. Each of these three gives nothing
/// if the settings name no data for it.
std::vector<SampleSet> simulated_sets(const Config& config);
std::optional<SampleSet> stimulation_set(const Config& config);
std::optional<SampleSet> resection_set(const Config& config);

}  // namespace candle
