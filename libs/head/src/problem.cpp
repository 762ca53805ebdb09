#include "candle/head/problem.hpp"

#include <algorithm>

#include "candle/signal/preprocessing.hpp"

namespace candle {

Problem problem_of(const Head& head, double rate) {
  Problem problem{.gain = head.gain(),
                  .position = head.regions.position,
                  .area = head.regions.area,
                  .neighbours = region_neighbours(head.cortex.mesh, head.atlas),
                  .regions = head.atlas.names,
                  .channels = head.sensors.names,
                  .sensors = head.sensors.positions,
                  .types = head.sensors.types(),
                  .rate = rate,
                  .is_template = head.is_template};
  reference_eeg(problem.gain, problem.types);
  return problem;
}

void reference_eeg(MatrixView values, const Names& types) {
  // Electrodes come after the coils.
  auto eeg = values.bottomRows(types.empty() ? values.rows() : std::ranges::count(types, "eeg"));
  if (eeg.rows() > 0) eeg = average_referenced(eeg);
}

}  // namespace candle
