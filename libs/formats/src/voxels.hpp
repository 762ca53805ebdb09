#pragma once

#include <cmath>

#include "byte_reader.hpp"
#include "candle/formats/volumes.hpp"

namespace candle {

/// Fills a volume whose size and transform are set, after checking them.
template <class T>
void read_voxels(ByteReader& reader, Volume& volume, const Path& file, float slope = 1, float intercept = 0) {
  if ((volume.size < 1).any() || volume.size.cast<double>().prod() > most_voxels)
    throw InputError(file, "claims {} x {} x {} voxels; the limit is {:.0f}", volume.size[0], volume.size[1],
                     volume.size[2], most_voxels);
  if (!volume.to_world.matrix().allFinite() || volume.to_world.linear().determinant() == 0)
    throw InputError(file, "has no usable voxel size or orientation");
  const auto stored = reader.read_array<T>(volume.size.cast<std::int64_t>().prod());
  volume.values.resize(stored.size());
  for (size_t i = 0; i < stored.size(); ++i) {
    const float value = slope * static_cast<float>(stored[i]) + intercept;
    volume.values[i] = std::isfinite(value) ? value : 0;
  }
}

}  // namespace candle
