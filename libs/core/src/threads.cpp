#include "candle/core/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace candle {
namespace {

thread_local int chosen_thread_count = 0;

/// Waits for `flag` to change from `old`. Loops follow each other within microseconds, and waking a sleeping
/// core takes a hundred, so it stays awake a moment first.
void await_change(const std::atomic<bool>& flag, bool old) {
  const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
  while (flag == old && std::chrono::steady_clock::now() < patience) std::this_thread::yield();
  flag.wait(old);
}

/// A thread that is kept from one loop to the next.
class Helper {
 public:
  Helper() = default;
  ~Helper() { start(nullptr); }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;

  /// A null `work` ends the thread.
  void start(const std::function<void()>* work) {
    work_ = work;
    set_busy(true);
  }

  void finish() const { await_change(busy_, true); }

 private:
  void set_busy(bool busy) {
    busy_ = busy;
    busy_.notify_all();
  }

  void serve() {
    for (await_change(busy_, false); work_ != nullptr; await_change(busy_, false)) {
      (*work_)();
      set_busy(false);
    }
  }

  const std::function<void()>* work_ = nullptr;
  std::atomic<bool> busy_ = false;
  std::jthread thread_{[this] { serve(); }};
};

}  // namespace

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int thread_count() { return chosen_thread_count > 0 ? chosen_thread_count : available_cores(); }

void set_thread_count(int count) { chosen_thread_count = count; }

void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body) {
  const auto threads = std::min<std::ptrdiff_t>(thread_count(), count);
  if (threads <= 1) {
    for (std::ptrdiff_t index = 0; index < count; ++index) body(index);
    return;
  }
  std::atomic<std::ptrdiff_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::ptrdiff_t failed_index = count;
  const std::function<void()> work = [&] {
    const int outer_count = std::exchange(chosen_thread_count, 1);
    for (std::ptrdiff_t index = next++; index < count; index = next++) {
      try {
        body(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
    chosen_thread_count = outer_count;
  };
  thread_local std::deque<Helper> helpers;
  while (std::ssize(helpers) < threads - 1) helpers.emplace_back();
  for (std::ptrdiff_t helper = 0; helper < threads - 1; ++helper) helpers[helper].start(&work);
  work();
  for (std::ptrdiff_t helper = 0; helper < threads - 1; ++helper) helpers[helper].finish();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace candle
