#pragma once

#include <cstdint>

#include "candle/dataset/layout.hpp"
#include "candle/formats/hdf5.hpp"

namespace candle {

inline hdf5::Format dataset_format() { return {.name = "candle data set", .version = 1}; }

inline constexpr Index note_bytes = 1024;

/// A record's seal is written after its values: its checksum under a flag, where 0 means not yet written.
constexpr std::uint64_t seal_of(std::uint32_t checksum) { return (std::uint64_t{1} << 32U) | checksum; }

/// Everything under one index of a data set's first axis.
inline HighFive::Selection row_of(const HighFive::File& file, const std::string& name, Index row) {
  const auto dataset = file.getDataSet(name);
  std::vector<size_t> count = dataset.getDimensions();
  std::vector<size_t> offset(count.size());
  offset.at(0) = row;
  count[0] = 1;
  return dataset.select(offset, count);
}

Catalogue read_catalogue(const HighFive::File& file);

}  // namespace candle
