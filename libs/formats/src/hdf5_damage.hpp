#pragma once

#include "candle/formats/hdf5.hpp"

// HDF5 has checksums for its structure and for arrays, but none for the heaps that hold text attributes.

namespace candle::hdf5 {

/// Throws an InputError if the file is cut short, or has a heap on which HDF5 would loop for ever.
void require_safe_to_open(const Path& file);

/// Stores the CRC-32 of each of the file's own text attributes.
void add_text_checksums(HighFive::File& file);

/// Attributes may be added later, and files of 0.1.0 have no such checksums.
bool text_checksums_hold(const HighFive::File& file);

}  // namespace candle::hdf5
