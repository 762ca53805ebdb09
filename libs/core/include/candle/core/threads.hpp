#pragma once

#include <cstddef>
#include <functional>

namespace candle {

/// The cores that this process may run on.
int available_cores();

/// How many threads `parallel_for` uses when it is called from this thread.
int thread_count();
void set_thread_count(int count);

/// Calls `body` for 0 to count - 1, in any order. Nested calls run on the calling thread. If a call throws,
/// no more are started, and the exception of the lowest index is thrown on.
void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body);

constexpr std::ptrdiff_t divide_up(std::ptrdiff_t items, std::ptrdiff_t per_group) {
  return (items + per_group - 1) / per_group;
}

}  // namespace candle
