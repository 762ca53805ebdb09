#pragma once

#include <functional>

#include "candle/cluster/world.hpp"

namespace candle {

struct SharedWork {
  int items = 0;

  /// Computes an item on a worker thread. `slot` is below the thread count, and is that worker's alone. What
  /// it returns is then run on the thread that owns MPI, which is where results can be written.
  std::function<std::function<void()>(int item, int slot)> compute;

  /// Called on the root when any rank has finished an item.
  std::function<void(int item)> on_finished;
};

/// Does each item once, in order, on whichever thread of whichever rank is free. Every rank must call it.
void share_out(const World& world, const SharedWork& work);

}  // namespace candle
