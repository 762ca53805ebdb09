// Gives the Python tests the integrator's raw output: probe-dynamics IN.h5 OUT.h5.
#include "candle/core/large_buffer.hpp"
#include "candle/dynamics/integrator.hpp"
#include "candle/formats/hdf5.hpp"

int main(int /*argc*/, char** argv) {
  using namespace candle;
  const HighFive::File input(argv[1]);
  const Connectome connectome(hdf5::read_matrix(input, "weights"), hdf5::read<double>(input, "row_sum"),
                              input.exist("delays") ? hdf5::read_matrix(input, "delays") : Matrix());
  const auto mass =
      input.exist("mass") ? hdf5::read<std::string>(input, "mass") : std::string(Schedule().mass);
  const Matrix active = hdf5::read_matrix(input, "active");
  std::vector<std::vector<int>> sources(active.rows());
  std::vector<Trial> trials;
  for (Index trial = 0; trial < active.rows(); ++trial) {
    for (int region = 0; region < active.cols(); ++region)
      if (active(trial, region) != 0) sources[trial].push_back(region);
    trials.push_back({.sources = sources[trial],
                      .mean_input = hdf5::read<float>(input, "mean_input"),
                      .noise_intensity = hdf5::read<float>(input, "noise_intensity"),
                      .noise_key = static_cast<std::uint64_t>(trial)});
  }
  const Schedule schedule{.burn_in_steps = hdf5::read<Index>(input, "burn_in_steps"),
                          .steps_per_sample = hdf5::read<Index>(input, "steps_per_sample"),
                          .samples = hdf5::read<Index>(input, "samples"),
                          .mass = mass};
  const LargeBuffer result(connectome.regions() * schedule.samples * trials_per_batch);
  simulate(connectome, trials, schedule, result.data());
  HighFive::File output(argv[2], HighFive::File::Truncate);
  hdf5::write(output, "result", result.data(), {connectome.regions(), schedule.samples, trials_per_batch});
}
