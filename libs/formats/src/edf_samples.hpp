#pragma once

#include <memory>
#include <vector>

#include "candle/formats/data_file.hpp"
#include "candle/signal/recording.hpp"

namespace candle {

struct EdfSignal {
  double gain = 1;
  double offset = 0;
  Index per_record = 0;
  Index first_byte = 0;  ///< within a record
  bool is_trigger = false;
};

/// A `Recording::fill` for the records of an EDF or BDF file.
struct EdfSamples {
  void operator()(std::span<const int> rows, Index first, MatrixView samples) const;

  std::shared_ptr<const DataFile> file;
  Index header_bytes = 0;
  Index record_bytes = 0;
  Index sample_bytes = 2;
  Index fastest = 0;  ///< samples in a record
  std::vector<EdfSignal> signals;
  std::vector<Stretch> stretches;
};

}  // namespace candle
