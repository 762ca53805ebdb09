#pragma once

#include <fstream>
#include <nlohmann/json.hpp>

#include "candle/core/error.hpp"

namespace candle {

/// RUN/metrics.jsonl: one JSON object a line, each flushed as it is written.
class MetricsLog {
 public:
  using Row = nlohmann::ordered_json;

  /// Keeps the first `bytes` of the file: what had been written when the run's checkpoint was.
  MetricsLog(const Path& file, std::uintmax_t bytes);

  void append(const Row& row);
  [[nodiscard]] std::uintmax_t bytes() const { return std::filesystem::file_size(file_); }

 private:
  Path file_;
  std::ofstream stream_;
};

}  // namespace candle
