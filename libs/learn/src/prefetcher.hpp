#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "candle/core/threads.hpp"

namespace candle {

/// Makes items 0 to `count` - 1 on threads of its own, for one who takes them in order. Beside those being
/// made, `spare` may lie ready.
template <class Item>
class Prefetcher {
 public:
  Prefetcher(std::int64_t count, int threads, std::int64_t spare, std::function<Item(std::int64_t)> make)
      : count_(count), ahead_(threads + spare), make_(std::move(make)) {
    for (int thread = 0; thread < threads; ++thread)
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }

  /// Throws what making the item threw.
  Item next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return started_ > taken_; });
    std::future<Item> item = std::move(items_.extract(taken_++).mapped());
    lock.unlock();
    changed_.notify_all();
    return item.get();
  }

 private:
  void work(const std::stop_token& stop) {
    set_thread_count(1);
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return started_ < std::min(count_, taken_ + ahead_); }) &&
           !stop.stop_requested()) {
      const std::int64_t index = started_++;
      std::packaged_task<Item()> task([&] { return make_(index); });
      items_[index] = task.get_future();
      lock.unlock();
      changed_.notify_all();
      task();
      lock.lock();
    }
  }

  std::int64_t count_;
  std::int64_t ahead_;
  std::function<Item(std::int64_t)> make_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::int64_t started_ = 0;
  std::int64_t taken_ = 0;
  std::map<std::int64_t, std::future<Item>> items_;
  std::vector<std::jthread> threads_;
};

}  // namespace candle
