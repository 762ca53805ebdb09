#pragma once

#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace candle {

/// Writes one line to standard error, above any progress bar. Control characters become spaces, so that text
/// from a user's file can neither break the line nor drive the terminal.
void log_line(std::string_view line);

template <class... Args>
void inform(fmt::format_string<Args...> message, Args&&... args) {
  log_line(fmt::format(message, std::forward<Args>(args)...));
}

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// "45 s", "3 min 20 s", "2 h 05 min".
std::string format_duration(double seconds);

/// Progress and time left of a long step: a bar on a terminal, occasional lines in a log. A step that ends
/// within a second shows nothing. Nor does one that a worker thread starts, which is part of a larger one.
/// Any thread may advance it.
class Progress {
 public:
  Progress(std::string label, std::int64_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(std::int64_t amount = 1);

 private:
  std::string label_;
  std::int64_t total_;
  std::int64_t done_ = 0;
  Stopwatch stopwatch_;
  double next_update_;
};

}  // namespace candle
