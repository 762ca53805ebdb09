#pragma once

#include <functional>
#include <optional>
#include <string>

#include "candle/head/head.hpp"

namespace candle {

/// Positions that came with a recording.
struct RecordedSensors {
  FifSensors sensors;
  bool on_head_axes = false;  ///< x to the right, y to the nose and z up
  Path origin;
};

struct HeadRequest {
  HeadOptions options;
  Names channels = {};                           ///< if not empty, only the sensors that it names are kept
  std::optional<RecordedSensors> recorded = {};  ///< used where `options` name no electrodes
  /// If set, it is run while the lead field is computed.
  std::function<std::string(const Subject&, const Sensors&)> draw = {};
};

struct BuiltHead {
  Head head;
  std::string picture;
  bool was_cached = false;
};

BuiltHead build_head(const HeadRequest& request);

/// The same, but taken from the cache if it has been built from the same inputs, and else put there. A cache
/// that cannot be read or written costs only time.
BuiltHead cached_head(const HeadRequest& request);

/// Differs between any two requests that could give different heads.
std::string cache_key(const HeadRequest& request);

/// Every file that a head could be built from.
std::vector<Path> head_inputs(const HeadOptions& options);

}  // namespace candle
