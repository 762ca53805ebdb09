#include "candle/cluster/stop_signal.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace candle {
namespace {

std::atomic<bool> stop_requested = false;

void handle_with(void (*handler)(int)) {
  for (const int signal : {SIGTERM, SIGUSR1}) std::signal(signal, handler);
}

}  // namespace

void catch_stop_signals() {
  handle_with([](int) { stop_requested = true; });
}

void release_stop_signals() { handle_with(SIG_DFL); }

bool stop_was_requested() { return stop_requested; }

}  // namespace candle
