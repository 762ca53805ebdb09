#include "kernels/torch_threads.hpp"

#include <ATen/Parallel.h>

#include <atomic>

#include "candle/core/threads.hpp"

namespace candle {

int sharing_threads() { return at::in_parallel_region() ? 1 : at::get_num_threads(); }

void share_among_threads(std::int64_t count, const std::function<void(std::int64_t)>& body) {
  std::atomic<std::int64_t> next = 0;
  at::parallel_for(0, std::min<std::int64_t>(count, sharing_threads()), 1, [&](std::int64_t, std::int64_t) {
    if (at::in_parallel_region()) set_thread_count(1);
    for (std::int64_t index = next++; index < count; index = next++) body(index);
  });
}

}  // namespace candle
