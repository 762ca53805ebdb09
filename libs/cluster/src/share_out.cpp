#include "candle/cluster/share_out.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>
#include <vector>

#include "candle/core/threads.hpp"

namespace candle {
namespace {

constexpr int asks_for_item = -1;  // any other message is the number of a finished item

/// Hands out items and hears of their ends. The root's main thread keeps the count; it computes nothing
/// itself, so it always answers promptly.
class Dispatcher {
 public:
  Dispatcher(const World& world, const SharedWork& work) : world_(world), work_(work) {}

  /// At least `work.items` once there are no more.
  int take() {
    if (world_.is_root()) return next_++;
    int item = asks_for_item;
    MPI_Sendrecv_replace(&item, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return item;
  }

  void report(int item) {
    if (world_.is_root()) {
      ++finished_;
      work_.on_finished(item);
    } else {
      MPI_Send(&item, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
  }

  /// Answers the other ranks. Returns whether any may still call.
  bool serve() {
    if (!world_.is_root()) return false;
    while (true) {
      int waiting = 0;
      MPI_Status status;
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
      // Each rank asks once more than it gets.
      if (waiting == 0) return finished_ < work_.items || next_ < work_.items + world_.size();
      int message = 0;
      MPI_Recv(&message, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (message != asks_for_item) {
        report(message);
        continue;
      }
      const int item = take();
      MPI_Send(&item, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
  }

 private:
  const World& world_;
  const SharedWork& work_;
  int next_ = 0;
  int finished_ = 0;
};

}  // namespace

void share_out(const World& world, const SharedWork& work) {
  struct Slot {
    int item = 0;
    std::future<std::function<void()>> result;
  };
  Dispatcher dispatcher(world, work);
  std::vector<Slot> slots(thread_count());
  bool more_items = true;
  while (true) {
    for (int index = 0; Slot& slot : slots) {
      const int slot_number = index++;
      if (slot.result.valid() && slot.result.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        slot.result.get()();
        dispatcher.report(slot.item);
      }
      if (slot.result.valid() || !more_items) continue;
      slot.item = dispatcher.take();
      more_items = slot.item < work.items;
      if (more_items)
        slot.result = std::async(std::launch::async, [&work, item = slot.item, slot_number] {
          set_thread_count(1);
          return work.compute(item, slot_number);
        });
    }
    const bool others_busy = dispatcher.serve();
    if (!others_busy && std::ranges::none_of(slots, [](const Slot& slot) { return slot.result.valid(); }))
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace candle
