#pragma once

#include <memory>

#include "candle/dataset/layout.hpp"

namespace candle {

/// Reads records as they are needed, so a data set may be larger than memory. Threads may read at once.
class DatasetReader {
 public:
  explicit DatasetReader(const Path& folder);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }
  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] bool is_skipped(int head) const;

  /// A short text that differs between data sets, wherever they are stored.
  [[nodiscard]] std::string identity() const;

  /// Without its `wrong_gains`.
  [[nodiscard]] HeadRecord head(int index) const;

  /// [channels, regions], under one of the stored mistakes.
  [[nodiscard]] Matrix wrong_gain(int head, Mistake mistake) const;

  /// `count` samples of a simulation from `first` on.
  [[nodiscard]] SimulationRecord simulation(int index, Index first, Index count) const;

  /// Whether a record has been written, and still has its checksum.
  [[nodiscard]] bool head_is_sound(int index) const;
  [[nodiscard]] bool simulation_is_sound(int index) const;

 private:
  struct Records;

  Path path_;
  std::shared_ptr<const Records> records_;
  Catalogue catalogue_;
};

}  // namespace candle
