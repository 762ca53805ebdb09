#include "candle/learn/train.hpp"

#include <torch/utils.h>

#include "candle/cluster/stop_signal.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/inverse/sloreta.hpp"
#include "candle/learn/trained_model.hpp"
#include "candle/signal/preprocessing.hpp"
#include "prefetcher.hpp"
#include "run_folder.hpp"
#include "scoring.hpp"

namespace candle {
namespace {

Checkpoint fresh_checkpoint(const TrainingData& data) {
  const HeadRecord head = data.example_head();
  Checkpoint checkpoint(data.config(), {.channels = data.catalogue().channels,
                                        .electrodes = head.electrodes,
                                        .regions = data.catalogue().regions,
                                        .positions = head.position});
  if (checkpoint.network->is_tied_to_layout()) data.require_one_layout();
  return checkpoint;
}

class Trainer {
 public:
  /// Reads and checks every input before it touches the run's folder.
  Trainer(const TrainingRequest& request, const ProcessGroup& group)
      : group_(group),
        data_(request),
        config_(data_.config()),
        steps_(config_.integer("train.steps", {.low = 1})),
        batch_(config_.integer("train.batch", {.low = 1, .high = 1e6})),
        micro_batch_(config_.integer("train.micro_batch", {.low = 1})),
        log_every_(config_.integer("train.log_every", {.low = 1})),
        validate_every_(config_.integer("train.validate_every", {.low = 1})),
        validation_windows_(config_.integer("train.validation_windows", {.low = 1, .high = 1e7})),
        test_windows_(config_.integer("train.test_windows", {.low = 0, .high = 1e7})),
        training_(data_.windows(Split::training)),
        validation_(data_.windows(Split::validation)),
        test_(data_.windows(Split::test)),
        checkpoint_(fresh_checkpoint(data_)),
        optimiser_(*checkpoint_.network, config_),
        folder_(request.out, data_.identity(), group.is_root()),
        state_(folder_.resume(checkpoint_, optimiser_)) {}

  void run() {
    if (group_.is_root())
      inform("Training {} parameters on {} heads, from step {} to {}, on {} x {} threads.",
             optimiser_.gradients().numel(), training_.head_count(), state_.step, steps_, group_.size(),
             torch::get_num_threads());
    std::optional<Progress> progress;
    if (group_.is_root()) progress.emplace("training", steps_ - state_.step);
    start_prefetching();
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
    const auto sloreta = [](const Problem& problem) { return std::make_unique<Sloreta>(problem.gain); };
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

  void start_prefetching() {
    const std::int64_t begin = std::int64_t{batch_} * group_.rank() / group_.size();
    const std::int64_t end = std::int64_t{batch_} * (group_.rank() + 1) / group_.size();
    parts_ = divide_up(end - begin, micro_batch_);
    batches_.emplace(parts_ * (steps_ - state_.step), 1, [=, this, step = state_.step](std::int64_t index) {
      const std::int64_t offset = begin + index % parts_ * micro_batch_;
      const std::int64_t first = (step + index / parts_) * batch_ + offset;
      const Network& network = *checkpoint_.network;
      std::vector<Window> windows;
      for (std::int64_t next = first; next < first + std::min<std::int64_t>(micro_batch_, end - offset);
           ++next)
        windows.push_back(network.needs_eeg() ? training_.draw(next) : training_.draw_factors(next));
      return std::pair(network.collate(windows, first), static_cast<double>(windows.size()) / batch_);
    });
  }

  /// Adds this process's share of the batch to the gradients, and returns its share of the losses.
  at::Tensor accumulate_gradients() {
    at::Tensor total = torch::zeros({std::ssize(checkpoint_.network->loss_names())});
    for (std::int64_t part = 0; part < parts_; ++part) {
      const auto [batch, share] = batches_->next();
      const at::Tensor losses = checkpoint_.network->losses(batch) * share;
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
    const Names parts = checkpoint_.network->loss_names();
    const double loss = shared.narrow(0, 0, std::ssize(parts)).sum().item<double>();
    if (!std::isfinite(loss) || !optimiser_.gradients().sum().isfinite().item<bool>())
      fail(fmt::format(
          "the loss is not finite at step {}; the last checkpoint is kept. Lower train.learning_rate",
          state_.step + 1));
    optimiser_.update(++state_.step);
    if (state_.step % log_every_ == 0 || state_.step == steps_) {
      MetricsLog::Row row = {{"step", state_.step}, {"loss", loss}, {"processes", group_.size()}};
      for (Index part = 0; part < std::ssize(parts); ++part) row[parts[part]] = values[part];
      row["learning_rate"] = optimiser_.learning_rate(state_.step);
      folder_.log(row);
    }
    return values[std::ssize(parts)] > 0;
  }

  Score score_model(const WindowSeries& series, int windows, const std::string& label) const {
    const auto prepare = [&](const Problem& problem) {
      Names notes;
      return checkpoint_.network->solver(problem, notes);
    };
    return score(prepare, series, windows, group_, label);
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
  TrainingData data_;
  const Config& config_;
  int steps_, batch_, micro_batch_, log_every_, validate_every_, validation_windows_, test_windows_;
  const WindowSeries &training_, &validation_, &test_;
  Checkpoint checkpoint_;
  Optimiser optimiser_;
  RunFolder folder_;
  RunState state_;
  std::int64_t parts_ = 0;
  std::optional<Prefetcher<std::pair<Batch, double>>> batches_;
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
