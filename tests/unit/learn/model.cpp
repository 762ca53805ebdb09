#include <torch/optim/adamw.h>
#include <torch/utils.h>

#include "candle/core/files.hpp"
#include "candle/signal/preprocessing.hpp"
#include "checkpoint.hpp"
#include "optimiser.hpp"

#undef CHECK
#include "support/support.hpp"

namespace candle {
namespace {

constexpr int channels = 12;
constexpr int regions = 50;

Layout layout_of(int channel_count, int region_count) {
  return {.channels = Names(channel_count, "E"),
          .electrodes = Points(channel_count, Point::Ones()),
          .regions = Names(region_count, "R"),
          .positions = Points(region_count, Point::Ones())};
}

Checkpoint small_checkpoint() {
  Checkpoint checkpoint(
      Config::from_yaml("model: {blocks: 2, width: 16, heads: 2, head_size: 8, attention_size: 8}", "test"),
      layout_of(channels, regions));
  // Fresh weights give nearly zero, which would pass anything.
  const at::NoGradGuard no_gradients;
  for (const at::Tensor& parameter : checkpoint.network->parameters())
    parameter.add_(0.1 * at::randn_like(parameter));
  return checkpoint;
}

Window random_window(int seed) {
  Window window;
  window.head = seed;
  window.gain = average_referenced(1e-2F * normal_matrix(channels, regions, seed));
  window.activity = normal_matrix(regions, 40, seed + 1);
  window.activity.colwise() -= window.activity.rowwise().mean().eval();
  window.problem.gain = window.gain;
  window.sensor_noise = Matrix::Zero(channels, 40);
  return window;
}

Batch small_batch() {
  return small_checkpoint().network->collate(std::array{random_window(1), random_window(5)}, 0);
}

double error_of(const at::Tensor& actual, const at::Tensor& expected) {
  return ((actual - expected).norm() / expected.norm()).item<double>();
}

}  // namespace

TEST_CASE("the default model has the paper's size") {
  const auto network = make_network(Config(), layout_of(64, 994));
  std::int64_t count = 0;
  for (const at::Tensor& parameter : network->parameters()) count += parameter.numel();
  CHECK(std::abs(static_cast<double>(count) / 11.6e6 - 1) < 0.05);
}

TEST_CASE("the optimiser takes the steps of LibTorch's AdamW") {
  const Batch batch = small_batch();
  Checkpoint ours = small_checkpoint();
  const Checkpoint theirs = small_checkpoint();
  ours.config.set("train={learning_rate: 0.01, weight_decay: 0.5}");
  Optimiser optimiser(*ours.network, ours.config);
  std::vector<torch::optim::OptimizerParamGroup> groups;
  for (const at::Tensor& parameter : theirs.network->parameters())
    groups.emplace_back(std::vector{parameter},
                        std::make_unique<torch::optim::AdamWOptions>(
                            torch::optim::AdamWOptions(0.01).weight_decay(parameter.dim() >= 2 ? 0.5 : 0)));
  torch::optim::AdamW reference(groups);
  for (int step = 1; step <= 4; ++step) {
    ours.network->losses(batch).sum().backward();
    optimiser.update(step);
    reference.zero_grad();
    theirs.network->losses(batch).sum().backward();
    reference.step();
  }
  CHECK(error_of(ours.network->losses(batch), small_checkpoint().network->losses(batch)) > 0.05);
  CHECK(error_of(ours.network->losses(batch), theirs.network->losses(batch)) < 1e-4);
}

TEST_CASE("a checkpoint comes back whole, and a damaged one is refused") {
  const ScratchFolder folder;
  const Path file = folder / "model.safetensors";
  const Batch batch = small_batch();
  const Checkpoint saved = small_checkpoint();
  saved.pack().write(file);
  CHECK(at::equal(Checkpoint::unpack(TensorFile::read(file), file).network->losses(batch),
                  saved.network->losses(batch)));

  std::string bytes = read_bytes(file);
  bytes[bytes.size() - 100] ^= 1;
  write_bytes(file, bytes);
  CHECK_REFUSED(TensorFile::read(file), "checksum");
  write_bytes(file, bytes.substr(0, bytes.size() / 2));
  CHECK_REFUSED(TensorFile::read(file), "cut short");
}

}  // namespace candle
