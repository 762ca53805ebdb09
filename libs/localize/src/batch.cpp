#include "candle/localize/batch.hpp"

#include <array>
#include <mutex>

#include "candle/cluster/share_out.hpp"
#include "candle/core/files.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/localize/localize.hpp"
#include "summary.hpp"

namespace candle {
namespace {

class Runner {
 public:
  explicit Runner(const Batch& batch)
      : batch_(batch),
        localizer_(batch.method),
        jobs_(list_jobs(batch.operands, batch.options)),
        is_batch_(jobs_.size() > 1 || jobs_.front().recording != batch.operands.front() || batch.parts > 1 ||
                  has_own_summary_table(batch.out)) {
    if (!is_batch_) return;
    create_output_folder(batch.out);
    require_own_summary_table(batch.out);
  }

  [[nodiscard]] int own_jobs() const {
    return static_cast<int>(divide_up(std::ssize(jobs_) - batch_.part, batch_.parts));
  }

  void run(Index item) {
    const Job& job = jobs_[batch_.part + item * batch_.parts];
    Names lines;
    std::string cause;
    size_t outcome = 0;
    try {
      lines = localizer_.run(job.recording, job.options, batch_.out / job.folder);
    } catch (const InputError& error) {
      cause = error.what();
      outcome = 1;
    } catch (const std::exception& error) {
      cause = fmt::format("{}: {}", job.recording.string(), split(error.what(), "\n").front());
      outcome = 2;
    }
    if (is_batch_) record_failure(batch_.out, job, cause);
    const std::scoped_lock lock(mutex_);
    ++counts[outcome];
    if (!cause.empty()) inform("candle-infer: {}", cause);
    for (const std::string& line : lines)
      log_line(is_batch_ && &line != &lines.back() ? job.folder + ": " + line : line);
  }

  void summarise() const {
    if (!is_batch_) return;
    write_summary_table(batch_.out, jobs_);
    inform("{} of {} recordings are done; see {}.", counts[0], own_jobs(),
           (batch_.out / "summary.tsv").string());
  }

  [[nodiscard]] BatchCounts totals() const {
    return {.done = static_cast<int>(counts[0]),
            .refused = static_cast<int>(counts[1]),
            .failed = static_cast<int>(counts[2])};
  }

  std::array<double, 3> counts = {};  ///< as in BatchCounts, in a form that ranks can sum

 private:
  const Batch& batch_;
  Localizer localizer_;
  std::vector<Job> jobs_;
  bool is_batch_;
  std::mutex mutex_;
};

BatchCounts run_on_ranks(const Batch& batch) {
  const World world;
  std::optional<Runner> runner;
  world.agree([&] { runner.emplace(batch); });
  world.together([&] {
    share_out(world, {.items = runner->own_jobs(),
                      .compute = [&](int item, int) -> std::function<void()> {
                        runner->run(item);
                        return [] {};
                      },
                      .on_finished = [](int) {}});
    world.sum(runner->counts);
  });
  world.agree([&] {
    if (world.is_root()) runner->summarise();
  });
  return runner->totals();
}

}  // namespace

BatchCounts run_batch(const Batch& batch) {
  if (detect_launch().size > 1) return run_on_ranks(batch);
  Runner runner(batch);
  // With few recordings, the threads are better spent within each.
  if (runner.own_jobs() >= 2 * thread_count())
    parallel_for(runner.own_jobs(), [&](Index item) { runner.run(item); });
  else
    for (int item = 0; item < runner.own_jobs(); ++item) runner.run(item);
  runner.summarise();
  return runner.totals();
}

}  // namespace candle
