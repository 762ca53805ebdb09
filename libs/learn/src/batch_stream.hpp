#pragma once

#include "device.hpp"
#include "network.hpp"
#include "prefetcher.hpp"
#include "training_data.hpp"

namespace candle {

/// This process's windows of each step, in parts of `train.micro_batch`, made ahead of their use and moved to
/// the device. Window numbers follow from the step alone, so the number of processes does not change them.
class BatchStream {
 public:
  struct Part {
    Batch batch;
    double share;  ///< of the step's windows over all processes
  };

  struct Plan {
    Plan(const Config& config, const Launch& launch, const TrainingDevice& device);

    std::int64_t steps;
    std::int64_t batch;
    std::int64_t micro_batch;
    std::int64_t begin;  ///< of this process's windows within a step
    std::int64_t end;
    std::int64_t parts;  ///< of each step; none if there are more processes than windows
  };

  BatchStream(const Plan& plan, int first_step, const WindowSeries& windows, const Network& network,
              const TrainingDevice& device, int threads);

  Part next() { return parts_.next(); }

 private:
  Prefetcher<Part> parts_;
};

}  // namespace candle
