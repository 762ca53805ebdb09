#include "prefetcher.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>
#include <tuple>

using namespace candle;

TEST_CASE("prefetched items come in order, and no more are made ahead than allowed") {
  constexpr int threads = 3;
  constexpr int spare = 2;
  std::atomic<std::int64_t> made = 0;
  Prefetcher<std::vector<std::int64_t>> items(500, threads, spare, [&](std::int64_t index) {
    ++made;
    return std::vector<std::int64_t>(100, index);
  });
  for (std::int64_t index = 0; index < 500; ++index) {
    CHECK(items.next() == std::vector<std::int64_t>(100, index));
    CHECK(made.load() <= index + 1 + threads + spare);
  }
}

TEST_CASE("a failure reaches the one who takes that item, and the rest may be left") {
  Prefetcher<std::int64_t> items(1000, 3, 2, [](std::int64_t index) {
    if (index == 1) throw std::runtime_error("second");
    return index;
  });
  CHECK(items.next() == 0);
  CHECK_THROWS_AS(std::ignore = items.next(), std::runtime_error);
  CHECK(items.next() == 2);
}
