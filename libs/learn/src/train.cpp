#include "candle/learn/train.hpp"

#include <torch/utils.h>

#include "candle/cluster/stop_signal.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/inverse/sloreta.hpp"
#include "candle/learn/trained_model.hpp"
#include "candle/signal/preprocessing.hpp"
#include "run_folder.hpp"
#include "scoring.hpp"

namespace candle {
namespace {

/// The data set has the last word on how it was made.
Config settings_for(const TrainingRequest& request, const DatasetReader& dataset) {
  Config config = Config::load(request.config_file, request.overrides);
  config.adopt(dataset.catalogue().config, dataset_sections());
  return config;
}

WindowOptions window_options(const Config& config, const Catalogue& catalogue, std::uint64_t seed) {
  return WindowOptions::from(config, config.number("model.rate", {.low = catalogue.rate, .high = 2000}),
                             seed);
}

Checkpoint fresh_checkpoint(const Config& config, const DatasetReader& dataset, const WindowSampler& training,
                            const WindowSampler& validation) {
  if (training.empty() || validation.empty())
    throw InputError(dataset.path(), "has no head or no simulation for {}; it needs at least two of each",
                     training.empty() ? "training" : "validation");
  const HeadRecord head = dataset.head(training.draw(0).head);
  return {config,
          {.names = dataset.catalogue().channels, .positions = head.electrodes},
          dataset.catalogue().regions,
          head.position};
}

class Trainer {
 public:
  /// Reads and checks every input before it touches the run's folder.
  Trainer(const TrainingRequest& request, const ProcessGroup& group)
      : group_(group),
        dataset_(request.dataset),
        config_(settings_for(request, dataset_)),
        steps_(config_.integer("train.steps", {.low = 1})),
        batch_(config_.integer("train.batch", {.low = 1, .high = 1e6})),
        micro_batch_(config_.integer("train.micro_batch", {.low = 1})),
        log_every_(config_.integer("train.log_every", {.low = 1})),
        validate_every_(config_.integer("train.validate_every", {.low = 1})),
        validation_windows_(config_.integer("train.validation_windows", {.low = 1, .high = 1e7})),
        test_windows_(config_.integer("train.test_windows", {.low = 0, .high = 1e7})),
        training_(dataset_, Split::training, window_options(config_, dataset_.catalogue(), config_.seed())),
        // Runs of any seed are scored on the same windows.
        validation_(dataset_, Split::validation,
                    window_options(config_, dataset_.catalogue(), dataset_.catalogue().config.seed())),
        test_(dataset_, Split::test,
              window_options(config_, dataset_.catalogue(), dataset_.catalogue().config.seed())),
        checkpoint_(fresh_checkpoint(config_, dataset_, training_, validation_)),
        optimiser_(*checkpoint_.model, config_),
        folder_(request.out, dataset_.identity(), group.is_root()),
        state_(folder_.resume(checkpoint_, optimiser_)) {}

  void run() {
    if (group_.is_root())
      inform("Training {} parameters on {} heads, from step {} to {}, on {} x {} threads.",
             optimiser_.gradients().numel(), training_.head_count(), state_.step, steps_, group_.size(),
             torch::get_num_threads());
    std::optional<Progress> progress;
    if (group_.is_root()) progress.emplace("training", steps_ - state_.step);
    catch_stop_signals();
    while (state_.step < steps_) {
      const bool must_stop = take_step();
      const bool validates = state_.step % validate_every_ == 0 || state_.step == steps_;
      if (validates) validate();
      if (validates || must_stop) group_.agree([&] { folder_.save_state(checkpoint_, optimiser_, state_); });
      if (must_stop)
        fail(fmt::format("stopped by a signal after step {}; run the same command to go on", state_.step));
      if (progress) progress->advance();
    }
    release_stop_signals();
  }

  std::optional<TestResult> test() {
    if (test_.empty() || test_windows_ == 0) return std::nullopt;
    const Path best = model_file(folder_.path());
    group_.agree([&] { checkpoint_.load_weights(TensorFile::read(best), best); });
    const auto sloreta = [](const Matrix& gain) { return std::make_unique<Sloreta>(gain); };
    const TestResult result{.windows = test_windows_,
                            .heads = static_cast<int>(test_.head_count()),
                            .model = score_model(test_, test_windows_, "testing the model"),
                            .sloreta = score(sloreta, test_, test_windows_, group_, "testing sLORETA")};
    folder_.log({{"test_windows", result.windows},
                 {"test_dice", result.model.dice},
                 {"test_hd95_mm", result.model.hd95_mm},
                 {"sloreta_dice", result.sloreta.dice},
                 {"sloreta_hd95_mm", result.sloreta.hd95_mm}});
    return group_.is_root() ? std::optional(result) : std::nullopt;
  }

 private:
  /// Every process must call it, and it throws on all.
  void fail(const std::string& message) const {
    group_.agree([&] { throw std::runtime_error(message); });
  }

  /// Adds this process's share of the batch to the gradients, and returns its share of the three losses.
  at::Tensor accumulate_gradients() {
    const std::int64_t start = static_cast<std::int64_t>(state_.step) * batch_;
    const std::int64_t end = start + static_cast<std::int64_t>(batch_) * (group_.rank() + 1) / group_.size();
    at::Tensor total = torch::zeros({3});
    for (std::int64_t next = start + static_cast<std::int64_t>(batch_) * group_.rank() / group_.size();
         next < end;) {
      std::vector<Window> windows;
      while (next < end && std::ssize(windows) < micro_batch_) windows.push_back(training_.draw(next++));
      const at::Tensor losses = checkpoint_.model->losses(batch_maker_.make(windows)) *
                                (static_cast<double>(windows.size()) / batch_);
      losses.sum().backward();
      total += losses.detach();
    }
    return total;
  }

  /// Returns whether any process has been told to stop.
  bool take_step() {
    const at::Tensor shared =
        at::cat({accumulate_gradients(), torch::full({1}, stop_was_requested() ? 1.0 : 0.0)}).to(at::kDouble);
    group_.sum(shared);
    group_.sum(optimiser_.gradients());
    const auto values = shared.accessor<double, 1>();
    const double loss = values[0] + values[1] + values[2];
    if (!std::isfinite(loss) || !optimiser_.gradients().sum().isfinite().item<bool>())
      fail(fmt::format(
          "the loss is not finite at step {}; the last checkpoint is kept. Lower train.learning_rate",
          state_.step + 1));
    optimiser_.update(++state_.step);
    if (state_.step % log_every_ == 0 || state_.step == steps_)
      folder_.log({{"step", state_.step},
                   {"loss", loss},
                   {"processes", group_.size()},
                   {"source_loss", values[0]},
                   {"denoising_loss", values[1]},
                   {"null_space_loss", values[2]},
                   {"learning_rate", optimiser_.learning_rate(state_.step)}});
    return values[3] > 0;
  }

  Score score_model(const WindowSampler& sampler, int windows, const std::string& label) const {
    const auto prepare = [&](const Matrix& gain) {
      return std::make_unique<PaperSolver>(checkpoint_.model, gain,
                                           Matrix::Identity(gain.rows(), gain.rows()));
    };
    return score(prepare, sampler, windows, group_, label);
  }

  void validate() {
    const Score result = score_model(validation_, validation_windows_, "validating");
    const bool is_best = result.hd95_mm < state_.best_hd95_mm;
    if (is_best) {
      state_.best_hd95_mm = result.hd95_mm;
      folder_.save_best(checkpoint_, state_.step);
    }
    folder_.log({{"after_step", state_.step},
                 {"validation_dice", result.dice},
                 {"validation_hd95_mm", result.hd95_mm},
                 {"best", is_best}});
    if (group_.is_root())
      inform("Step {}: validation Dice {:.3f}, HD95 {:.1f} mm{}", state_.step, result.dice, result.hd95_mm,
             is_best ? " (best so far)" : "");
  }

  const ProcessGroup& group_;
  DatasetReader dataset_;
  Config config_;
  int steps_, batch_, micro_batch_, log_every_, validate_every_, validation_windows_, test_windows_;
  WindowSampler training_, validation_, test_;
  Checkpoint checkpoint_;
  Optimiser optimiser_;
  RunFolder folder_;
  RunState state_;
  BatchMaker batch_maker_;
};

}  // namespace

std::optional<TestResult> train(const TrainingRequest& request, const Launch& launch) {
  torch::set_num_threads(thread_count());
  set_thread_count(1);  // ours would compete with LibTorch's, which spin while they wait
  const ProcessGroup group(launch);
  std::unique_ptr<Trainer> trainer;
  group.agree([&] { trainer = std::make_unique<Trainer>(request, group); });
  trainer->run();
  return trainer->test();
}

}  // namespace candle
