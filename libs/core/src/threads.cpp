#include "candle/core/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace candle {
namespace {

thread_local int chosen_thread_count = 0;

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
  const auto work = [&] {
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
  {
    std::vector<std::jthread> helpers;
    for (std::ptrdiff_t helper = 1; helper < threads; ++helper) helpers.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace candle
