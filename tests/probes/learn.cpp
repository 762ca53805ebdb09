// probe-learn CONFIG DATASET OUT [KEY=VALUE]...: a network's weights, two windows, and what it makes of them.
// probe-learn: the rate of our matrix product, in GFLOP a CPU second.
#include <ATen/Parallel.h>

#include <ctime>

#include "checkpoint.hpp"
#include "operators.hpp"
#include "training_data.hpp"

namespace {
using namespace candle;

void print_product_rate() {
  const at::Tensor square = torch::randn({1536, 1536});
  double best = 0;
  for (int trial = 0; trial < 10; ++trial) {
    const std::clock_t start = std::clock();
    product(square, square);
    best = std::max(best, 2e-9 * std::pow(square.size(0), 3) * CLOCKS_PER_SEC / (std::clock() - start));
  }
  fmt::print("{}\n", best);
}

}  // namespace

int main(int argc, char** argv) {
  at::set_num_threads(1);
  if (argc == 1) {
    print_product_rate();
    return 0;
  }
  const TrainingData data(
      {.config_file = argv[1], .overrides = Names(argv + 4, argv + argc), .datasets = {argv[2]}, .out = {}});
  const WindowSeries& series = data.windows(Split::training);
  const std::array windows = {series.draw(0), series.draw(1)};
  const Problem& problem = windows[0].problem;
  const Checkpoint checkpoint(data.config(), {.channels = problem.channels,
                                              .electrodes = problem.sensors,
                                              .regions = problem.regions,
                                              .positions = problem.position});
  Network& network = *checkpoint.network;
  // Fresh weights hide faults: gains are one, and some outputs nearly zero.
  for (const at::Tensor& parameter : network.parameters())
    parameter.detach().add_(at::randn_like(parameter),
                            0.3 / std::sqrt(parameter.numel() / parameter.size(0) + 8));

  TensorFile contents = checkpoint.pack();
  const Batch batch = network.collate(std::array{series.draw_factors(0), series.draw_factors(1)}, 0);
  const at::Tensor losses = network.losses(batch);
  losses.sum().backward();
  for (const auto& parameter : network.named_parameters())
    contents.tensors["gradient:" + parameter.key()] = parameter.value().grad();
  Names notes;
  const auto both = [&](Matrix Window::* part) {
    return at::stack({to_tensor(windows[0].*part), to_tensor(windows[1].*part)});
  };
  at::Tensor sources = torch::zeros({2, problem.gain.cols()});
  for (int window = 0; window < 2; ++window)
    for (const int region : windows[window].sources) sources[window][region] = 1;
  contents.tensors.insert(
      {{"probe:losses", losses},
       {"probe:estimate", to_tensor(network.solver(problem, notes)->apply(windows[0].eeg).activity)},
       {"probe:gain", both(&Window::gain)},
       {"probe:activity", both(&Window::activity)},
       {"probe:eeg", both(&Window::eeg)},
       {"probe:sources", sources},
       {"probe:last", batch.back()}});
  contents.write(argv[3]);
}
