#pragma once

namespace candle {

/// Makes SIGTERM and SIGUSR1, which a scheduler sends before it takes a node back, only set a flag.
void catch_stop_signals();

/// Lets them end the process again.
void release_stop_signals();

bool stop_was_requested();

}  // namespace candle
