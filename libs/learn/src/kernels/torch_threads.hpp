#pragma once

#include <cstdint>
#include <functional>

namespace candle {

/// `parallel_for` on LibTorch's threads, which would otherwise spin beside ours. Within `body`, LibTorch's
/// operations and ours stay on their thread.
void share_among_threads(std::int64_t count, const std::function<void(std::int64_t)>& body);

/// Among how many threads the caller's work would be shared.
int sharing_threads();

}  // namespace candle
