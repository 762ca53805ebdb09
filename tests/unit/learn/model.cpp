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

Checkpoint small_checkpoint() {
  const Config config =
      Config::from_yaml("model: {blocks: 2, width: 16, heads: 2, head_size: 8, attention_size: 8}", "test");
  Checkpoint checkpoint(config, {.names = Names(channels, "E"), .positions = Points(channels, Point::Ones())},
                        Names(regions, "R"), Points(regions, Point::Ones()));
  // Fresh weights give nearly zero, which would pass anything.
  const at::NoGradGuard no_gradients;
  for (const at::Tensor& parameter : checkpoint.model->parameters())
    parameter.add_(0.1 * at::randn_like(parameter));
  return checkpoint;
}

Window random_window(int seed) {
  Window window;
  window.head = seed;
  window.gain = average_referenced(1e-2F * normal_matrix(channels, regions, seed));
  window.activity = normal_matrix(regions, 40, seed + 1);
  window.activity.colwise() -= window.activity.rowwise().mean().eval();
  window.eeg = window.gain * window.activity;
  return window;
}

Batch small_batch() { return BatchMaker().make(std::array{random_window(1), random_window(5)}); }

double error_of(const at::Tensor& actual, const at::Tensor& expected) {
  return ((actual - expected).norm() / expected.norm()).item<double>();
}

}  // namespace

TEST_CASE("L times the estimate is the denoised EEG") {
  const Batch batch = small_batch();
  const auto output = small_checkpoint().model->forward(batch.eeg, batch.physics);
  CHECK(output.null_part.norm().item<double>() > 0.1 * output.activity.norm().item<double>());
  CHECK(error_of(batch.physics.to_sensors(output.activity), output.denoised) < 1e-5);
  CHECK(error_of(batch.physics.null_part(output.activity), output.null_part) < 1e-5);
}

TEST_CASE("scaling a batch keeps X = L Y, and the pseudoinverse is LibTorch's") {
  const Batch batch = small_batch();
  CHECK(batch.eeg.square().mean().item<double>() == doctest::Approx(1));
  CHECK(error_of(batch.physics.to_sensors(batch.activity), batch.eeg) < 1e-5);
  CHECK(error_of(batch.physics.to_sources(batch.eeg),
                 batch.eeg.bmm(at::linalg_pinv(batch.physics.gain, 1e-4).mT())) < 1e-5);
}

TEST_CASE("the default model has the paper's size") {
  std::int64_t count = 0;
  for (const at::Tensor& parameter : PaperModel(64, 994, ModelShape(Config())).parameters())
    count += parameter.numel();
  CHECK(std::abs(static_cast<double>(count) / 11.6e6 - 1) < 0.05);
}

TEST_CASE("the optimiser takes the steps of LibTorch's AdamW") {
  const Batch batch = small_batch();
  Checkpoint ours = small_checkpoint();
  const Checkpoint theirs = small_checkpoint();
  ours.config.set("train={learning_rate: 0.01, weight_decay: 0.5}");
  Optimiser optimiser(*ours.model, ours.config);
  std::vector<torch::optim::OptimizerParamGroup> groups;
  for (const at::Tensor& parameter : theirs.model->parameters())
    groups.emplace_back(std::vector{parameter},
                        std::make_unique<torch::optim::AdamWOptions>(
                            torch::optim::AdamWOptions(0.01).weight_decay(parameter.dim() >= 2 ? 0.5 : 0)));
  torch::optim::AdamW reference(groups);
  for (int step = 1; step <= 4; ++step) {
    ours.model->losses(batch).sum().backward();
    optimiser.update(step);
    reference.zero_grad();
    theirs.model->losses(batch).sum().backward();
    reference.step();
  }
  CHECK(error_of(ours.model->losses(batch), small_checkpoint().model->losses(batch)) > 0.05);
  CHECK(error_of(ours.model->losses(batch), theirs.model->losses(batch)) < 1e-4);
}

TEST_CASE("a checkpoint comes back whole, and a damaged one is refused") {
  const ScratchFolder folder;
  const Path file = folder / "model.safetensors";
  const Batch batch = small_batch();
  const Checkpoint saved = small_checkpoint();
  saved.pack().write(file);
  CHECK(at::equal(Checkpoint::unpack(TensorFile::read(file), file).model->losses(batch),
                  saved.model->losses(batch)));

  std::string bytes = read_bytes(file);
  bytes[bytes.size() - 100] ^= 1;
  write_bytes(file, bytes);
  CHECK_REFUSED(TensorFile::read(file), "checksum");
  write_bytes(file, bytes.substr(0, bytes.size() / 2));
  CHECK_REFUSED(TensorFile::read(file), "cut short");
}

}  // namespace candle
