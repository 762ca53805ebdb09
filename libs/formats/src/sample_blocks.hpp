#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "candle/formats/data_file.hpp"
#include "candle/signal/recording.hpp"

namespace candle {

enum class SampleType : std::uint8_t { int16, uint16, int32, int64, float32, float64 };

constexpr Index size_of(SampleType type) {
  if (type == SampleType::int16 || type == SampleType::uint16) return 2;
  return type == SampleType::int32 || type == SampleType::float32 ? 4 : 8;
}

/// Consecutive samples of all channels, somewhere in a file. Offset and strides are in bytes.
struct SampleBlock {
  std::shared_ptr<const DataFile> file;
  SampleType type = SampleType::float32;
  bool big_endian = false;
  Index offset = 0;
  Index count = 0;
  Index channel_stride = 0;
  Index time_stride = 0;
};

/// The samples of every format but EDF: blocks, one after the other, and a gain for each channel.
class SampleBlocks {
 public:
  explicit SampleBlocks(std::vector<double> gains) : gains_(std::move(gains)) {}

  /// Refuses a block that reaches past the end of its file.
  void add(SampleBlock block);

  [[nodiscard]] Index samples() const { return starts_.back(); }

  /// A `Recording::fill`.
  void operator()(std::span<const int> rows, Index first, MatrixView samples) const;

 private:
  void read_block(const SampleBlock& block, std::span<const int> rows, Index first, MatrixView samples) const;

  std::vector<double> gains_;
  std::vector<SampleBlock> blocks_;
  std::vector<Index> starts_ = {0};
};

}  // namespace candle
