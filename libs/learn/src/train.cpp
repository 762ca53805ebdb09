#include "candle/learn/train.hpp"

#include <ATen/Parallel.h>

#include <ctime>

#include "batch_stream.hpp"
#include "candle/cluster/stop_signal.hpp"
#include "candle/core/log.hpp"
#include "candle/inverse/methods.hpp"
#include "candle/learn/trained_model.hpp"
#include "gpu/gpu.hpp"
#include "gradients.hpp"
#include "run_folder.hpp"
#include "scoring.hpp"

namespace candle {
namespace {

Checkpoint fresh_checkpoint(const TrainingData& data, const TrainingDevice& device) {
  const HeadRecord head = data.example_head();
  Checkpoint checkpoint(data.config(), {.channels = data.catalogue().channels,
                                        .electrodes = head.electrodes,
                                        .regions = data.catalogue().regions,
                                        .positions = head.position});
  if (checkpoint.network->is_tied_to_layout()) data.require_one_layout();
  if (checkpoint.network->needs_eeg() && data.config().flag("train.template_head"))
    data.config().reject("train.template_head", "this architecture has no such ablation");
  checkpoint.network->to(device.get());
  return checkpoint;
}

/// Seconds that the steps took, the first aside, since it also warms up.
struct StepTimes {
  int steps = -1;
  double wall = 0;
  double cpu = 0;
  double waiting = 0;
};

class Trainer {
 public:
  /// Reads and checks every input before it touches the run's folder.
  Trainer(const TrainingRequest& request, const Launch& launch, ProcessGroup& group)
      : group_(group),
        data_(request),
        log_every_(config().integer("train.log_every", {.low = 1})),
        validate_every_(config().integer("train.validate_every", {.low = 1})),
        validation_windows_(config().integer("train.validation_windows", {.low = 1, .high = 1e7})),
        test_windows_(config().integer("train.test_windows", {.low = 0, .high = 1e7})),
        save_seconds_(60 * config().number("train.save_minutes", {.low = 0})),
        timeout_(config().number("train.timeout", {.low = 1, .high = 1e6})),
        device_(config(), launch),
        plan_(config(), launch, device_),
        checkpoint_(fresh_checkpoint(data_, device_)),
        optimiser_(network(), config()),
        buckets_(optimiser_, group),
        passes_(network(), config().flag("train.cuda_graphs") && device_.is_gpu() && gpu::has_kernels() &&
                               network().is_tied_to_layout()),
        folder_(request.out, data_.identity(), group.is_root(), request.draw_curves),
        state_(folder_.resume(checkpoint_, optimiser_)) {}

  void run() {
    group_.settle(device_.get(), timeout_);
    require_one_state();
    const int threads = at::get_num_threads();
    if (group_.is_root())
      inform("Training {} parameters on {} heads, from step {} to {}, on {} x {}.",
             optimiser_.gradients().numel(), data_.windows(Split::training).head_count(), state_.step,
             plan_.steps, group_.size(), device_.is_gpu() ? "1 GPU" : fmt::format("{} threads", threads));
    std::optional<Progress> progress;
    if (group_.is_root()) progress.emplace("training", plan_.steps - state_.step);
    // On a GPU the cores have nothing else to do.
    BatchStream batches(plan_, state_.step, data_.windows(Split::training), network(), device_,
                        std::clamp(device_.is_gpu() ? threads - 1 : threads / 2, 1, 32));
    catch_stop_signals();
    while (state_.owes_validation || state_.step < plan_.steps) {
      bool must_stop = false;
      if (state_.owes_validation) {
        must_stop = !validate();
        save();
      } else {
        must_stop = take_step(batches);
        if (must_stop) save();
        if (progress) progress->advance();
      }
      if (must_stop)
        fail(fmt::format("stopped by a signal after step {}; run the same command to go on", state_.step));
    }
    release_stop_signals();
    folder_.draw_curves();
    if (const auto windows = static_cast<double>(times_.steps * plan_.batch); group_.is_root() && windows > 0)
      inform(
          "Trained on {:.4g} windows a second, at {:.4g} CPU seconds each; waited for data {:.1f}% of the "
          "time.",
          windows / times_.wall, times_.cpu * group_.size() / windows, 100 * times_.waiting / times_.wall);
  }

  std::optional<TestResult> test() {
    const WindowSeries& windows = data_.windows(Split::test);
    if (windows.empty() || test_windows_ == 0) return std::nullopt;
    const Path best = model_file(folder_.path());
    group_.agree([&] { checkpoint_.load_weights(TensorFile::read(best), best); });
    const auto baseline = [](const Problem& problem) { return make_solver("sloreta", problem); };
    const auto model = score_model(windows, test_windows_, "testing the model");
    const auto sloreta = score(baseline, windows, test_windows_, group_, "testing sLORETA");
    if (!model || !sloreta) fail("stopped by a signal before the test; run the same command to go on");
    folder_.log({{"test_windows", test_windows_},
                 {"test_dice", model->dice},
                 {"test_hd95_mm", model->hd95_mm},
                 {"sloreta_dice", sloreta->dice},
                 {"sloreta_hd95_mm", sloreta->hd95_mm}});
    if (!group_.is_root()) return std::nullopt;
    return TestResult{.windows = test_windows_,
                      .heads = static_cast<int>(windows.head_count()),
                      .model = *model,
                      .sloreta = *sloreta};
  }

 private:
  [[nodiscard]] const Config& config() const { return data_.config(); }
  [[nodiscard]] Network& network() const { return *checkpoint_.network; }

  /// Every process must call it, and it throws on all.
  void fail(const std::string& message) const {
    group_.agree([&] { throw std::runtime_error(message); });
  }

  void take_from_root(const at::Tensor& values) const {
    if (!group_.is_root()) values.zero_();
    group_.sum(values);
  }

  void require_one_state() const {
    const at::Tensor step_of_root = at::tensor(state_.step);
    take_from_root(step_of_root);
    group_.agree([&] {
      if (step_of_root.item<int>() != state_.step)
        throw InputError(folder_.path(),
                         "is at step {} for process {}, but at {} for the first; all must see one folder",
                         state_.step, group_.rank(), step_of_root.item<int>());
    });
  }

  void save() {
    group_.agree([&] { folder_.save_state(checkpoint_, optimiser_, state_); });
    since_save_ = {};
  }

  /// Leaves the whole batch's gradients in the optimiser, and returns this process's share of the losses.
  at::Tensor accumulate_gradients(BatchStream& batches) {
    at::Tensor total = optimiser_.gradients().new_zeros({std::ssize(network().loss_names())});
    for (std::int64_t index = 0; index < plan_.parts; ++index) {
      const Stopwatch waiting;
      const BatchStream::Part part = batches.next();
      times_.waiting += waiting.seconds();
      if (index + 1 == plan_.parts && !passes_.uses_graphs()) buckets_.expect_last_pass();
      total += passes_.run(part.batch, part.share);
    }
    buckets_.finish();
    return total;
  }

  /// Returns whether any process has been told to stop.
  bool take_step(BatchStream& batches) {
    const Stopwatch wall;
    const std::clock_t cpu = std::clock();
    const at::Tensor own_losses = accumulate_gradients(batches);
    // Before anything waits for the GPU, which would wait for a dead process without a word.
    const at::Tensor wishes = at::tensor(
        {static_cast<int>(stop_was_requested()), static_cast<int>(since_save_.seconds() >= save_seconds_)});
    group_.sum(wishes);
    const at::Tensor losses = own_losses.to(at::kCPU, at::kDouble);
    group_.sum(losses);
    if (!std::isfinite(losses.sum().item<double>() + optimiser_.gradients().sum().item<double>()))
      fail(fmt::format(
          "the loss is not finite at step {}; the last checkpoint is kept. Lower train.learning_rate",
          state_.step + 1));
    if (wishes[1].item<int>() > 0) save();  // these weights have just proved sound
    optimiser_.update(++state_.step, [&](const at::Tensor& values) { take_from_root(values); });
    state_.owes_validation = state_.step % validate_every_ == 0 || state_.step == plan_.steps;
    if (state_.step % log_every_ == 0 || state_.step == plan_.steps) log_step(losses);
    times_.wall += wall.seconds();
    times_.cpu += static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC;
    if (++times_.steps == 0) times_ = {.steps = 0};
    return wishes[0].item<int>() > 0;
  }

  void log_step(const at::Tensor& losses) {
    MetricsLog::Row row = {
        {"step", state_.step}, {"loss", losses.sum().item<double>()}, {"processes", group_.size()}};
    for (std::int64_t part = 0; const std::string& name : network().loss_names())
      row[name] = losses[part++].item<double>();
    row["learning_rate"] = optimiser_.learning_rate(state_.step);
    folder_.log(row);
  }

  [[nodiscard]] std::optional<Score> score_model(const WindowSeries& series, int windows,
                                                 const std::string& label) const {
    device_.finish();
    const auto prepare = [&](const Problem& problem) {
      Names notes;
      return network().solver(problem, notes);
    };
    return score(prepare, series, windows, group_, label);
  }

  /// Returns false if a signal cut it short.
  bool validate() {
    const auto result = score_model(data_.windows(Split::validation), validation_windows_, "validating");
    if (!result) return false;
    state_.owes_validation = false;
    const bool is_best = result->hd95_mm < state_.best_hd95_mm;
    if (is_best) {
      state_.best_hd95_mm = result->hd95_mm;
      folder_.save_best(checkpoint_, state_.step);
    }
    folder_.log({{"after_step", state_.step},
                 {"validation_dice", result->dice},
                 {"validation_hd95_mm", result->hd95_mm},
                 {"best", is_best}});
    if (group_.is_root())
      inform("Step {}: validation Dice {:.3f}, HD95 {:.1f} mm{}", state_.step, result->dice, result->hd95_mm,
             is_best ? " (best so far)" : "");
    return true;
  }

  ProcessGroup& group_;
  TrainingData data_;
  int log_every_, validate_every_, validation_windows_, test_windows_;
  double save_seconds_, timeout_;
  TrainingDevice device_;
  BatchStream::Plan plan_;
  Checkpoint checkpoint_;
  Optimiser optimiser_;
  GradientBuckets buckets_;
  Backpropagation passes_;
  RunFolder folder_;
  RunState state_;
  Stopwatch since_save_;
  StepTimes times_;
};

}  // namespace

std::optional<TestResult> train(const TrainingRequest& request, const Launch& launch) {
  at::set_num_threads(thread_count());
  set_thread_count(1);  // ours would compete with LibTorch's, which spin while they wait
  ProcessGroup group(launch);
  std::unique_ptr<Trainer> trainer;
  group.agree([&] { trainer = std::make_unique<Trainer>(request, launch, group); });
  trainer->run();
  return trainer->test();
}

}  // namespace candle
