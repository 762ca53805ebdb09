#include "sample_blocks.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace candle {
namespace {

constexpr Index piece_bytes = 1 << 17;  // stays in the cache while each channel is picked out of it

template <class T, class Bits>
void decode_as(const SampleBlock& block, const std::byte* bytes, double gain, std::span<float> samples) {
  const Index stride = block.time_stride;
  const bool swap = block.big_endian;
  for (float& sample : samples) {
    Bits bits = 0;
    std::memcpy(&bits, bytes, sizeof bits);
    sample =
        static_cast<float>(gain * static_cast<double>(std::bit_cast<T>(swap ? std::byteswap(bits) : bits)));
    bytes += stride;
  }
}

void decode(const SampleBlock& block, const std::byte* bytes, double gain, std::span<float> samples) {
  switch (block.type) {
    case SampleType::int16:
      return decode_as<std::int16_t, std::uint16_t>(block, bytes, gain, samples);
    case SampleType::uint16:
      return decode_as<std::uint16_t, std::uint16_t>(block, bytes, gain, samples);
    case SampleType::int32:
      return decode_as<std::int32_t, std::uint32_t>(block, bytes, gain, samples);
    case SampleType::int64:
      return decode_as<std::int64_t, std::uint64_t>(block, bytes, gain, samples);
    case SampleType::float32:
      return decode_as<float, std::uint32_t>(block, bytes, gain, samples);
    case SampleType::float64:
      return decode_as<double, std::uint64_t>(block, bytes, gain, samples);
  }
}

}  // namespace

void SampleBlocks::add(SampleBlock block) {
  const auto reach = [](Index count, Index stride) {
    return static_cast<double>(count - 1) * static_cast<double>(stride);
  };
  if (block.count < 1) throw InputError(block.file->path(), "holds no samples");
  const double end = static_cast<double>(block.offset + size_of(block.type)) +
                     reach(block.count, block.time_stride) + reach(std::ssize(gains_), block.channel_stride);
  if (end > static_cast<double>(block.file->size()))
    throw InputError(block.file->path(), "is cut short: it has {} bytes, but its header calls for {:.0f}",
                     block.file->size(), end);
  starts_.push_back(samples() + block.count);
  blocks_.push_back(std::move(block));
}

void SampleBlocks::operator()(std::span<const int> rows, Index first, MatrixView samples) const {
  auto index = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1;
  for (Index done = 0; done < samples.cols(); ++index) {
    const Index count = std::min(samples.cols() - done, starts_[index + 1] - first - done);
    read_block(blocks_[index], rows, first + done - starts_[index], samples.middleCols(done, count));
    done += count;
  }
}

void SampleBlocks::read_block(const SampleBlock& block, std::span<const int> rows, Index first,
                              MatrixView samples) const {
  const bool multiplexed = block.time_stride > block.channel_stride;
  const Index frame =
      size_of(block.type) + (multiplexed ? (std::ssize(gains_) - 1) * block.channel_stride : 0);
  const Index piece = std::max<Index>(1, piece_bytes / block.time_stride);
  std::vector<std::byte> bytes;
  for (Index done = 0; done < samples.cols(); done += piece) {
    const Index count = std::min(piece, samples.cols() - done);
    const Index offset = block.offset + (first + done) * block.time_stride;
    bytes.resize((count - 1) * block.time_stride + frame);
    if (multiplexed) block.file->read(offset, bytes);
    for (Index row = 0; const int channel : rows) {
      const Index shift = channel * block.channel_stride;
      if (!multiplexed) block.file->read(offset + shift, bytes);
      decode(block, &bytes[multiplexed ? shift : 0], gains_[channel],
             std::span(&samples(row++, done), count));
    }
  }
}

}  // namespace candle
