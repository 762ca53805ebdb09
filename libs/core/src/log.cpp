#include "candle/core/log.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <mutex>

#include "candle/core/text.hpp"

namespace candle {
namespace {

std::mutex output_mutex;
std::string bar_on_screen;

bool on_terminal() { return isatty(STDERR_FILENO) == 1; }

bool is_main_thread() { return syscall(SYS_gettid) == getpid(); }

void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

void replace_bar(std::string bar, const std::string& line_above = "") {
  put((bar_on_screen.empty() ? "" : "\r\033[K") + line_above + bar);
  bar_on_screen = std::move(bar);
}

}  // namespace

void log_line(std::string_view line) {
  const std::scoped_lock lock(output_mutex);
  replace_bar(bar_on_screen, without_controls(line) + '\n');
}

std::string format_duration(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole % 3600 / 60);
}

Progress::Progress(std::string label, std::int64_t total)
    : label_(std::move(label)), total_(total), next_update_(on_terminal() ? 1 : 5) {
  if (!is_main_thread()) next_update_ = INFINITY;
}

Progress::~Progress() {
  if (!is_main_thread()) return;
  const std::scoped_lock lock(output_mutex);
  replace_bar("");
}

void Progress::advance(std::int64_t amount) {
  const std::scoped_lock lock(output_mutex);
  done_ += amount;
  const double elapsed = stopwatch_.seconds();
  if (elapsed < next_update_ || done_ <= 0 || done_ >= total_) return;

  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  const std::string state =
      fmt::format("{}/{}, {} left", done_, total_, format_duration(elapsed * (1 - share) / share));
  if (on_terminal()) {
    constexpr int width = 24;
    const std::string filled(static_cast<size_t>(share * width), '#');
    replace_bar(fmt::format("{} [{:-<{}}] {}", label_, filled, width, state));
    next_update_ = elapsed + 0.2;
  } else {
    put(fmt::format("{}: {}\n", label_, state));
    next_update_ = elapsed + std::clamp(elapsed / 2, 10.0, 600.0);
  }
}

}  // namespace candle
