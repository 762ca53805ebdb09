#pragma once

#include <string>
#include <vector>

#include "candle/dataset/sampler.hpp"

namespace candle {

/// Windows written out in full, for tools that do not form X = L Y themselves.
class SampleExport {
 public:
  /// `choice` is a number of windows to draw from the splits in their fractions, or a table of the heads and
  /// simulations to pair, by index. It is checked here, before the data set need exist.
  SampleExport(const std::string& choice, const Catalogue& catalogue);

  [[nodiscard]] double bytes() const { return bytes_; }

  /// Writes samples.h5 beside the data set, whole or not at all.
  void write(const DatasetReader& dataset) const;

 private:
  struct Pair {
    int head;
    int simulation;
  };

  void read_pairs(const Path& table, const Catalogue& catalogue);

  Config config_;
  WindowOptions options_;
  std::vector<Split> splits_;  ///< of each sample
  std::vector<Pair> pairs_;    ///< of each sample, if they were chosen
  double bytes_;
};

}  // namespace candle
