#pragma once

#include <memory>

#include "candle/localize/options.hpp"

namespace candle {

/// Takes recordings to source estimates. Recordings with the same sensors share one head model.
class Localizer {
 public:
  explicit Localizer(const MethodOptions& method);
  ~Localizer();
  Localizer(const Localizer&) = delete;
  Localizer& operator=(const Localizer&) = delete;

  /// Writes a result into the folder `out`: all of its files or none. Does nothing if `out` holds this very
  /// result; any other is replaced only with `options.overwrite`. Returns lines for the user. Threads may
  /// call it at once.
  [[nodiscard]] Names run(const Path& recording, const LocalizeOptions& options, const Path& out) const;

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
};

}  // namespace candle
