#pragma once

#include "candle/dataset/reader.hpp"

namespace candle {

/// The channels that an entry of eval.channels stands for: a count, a standard cap or a file of positions;
/// none for "all". A count is spread evenly over the sensors, but 19 is the clinical montage where there is
/// one.
Names choose_channels(const std::string& entry, const DatasetReader& dataset, const Config& config);

/// Ascending. Throws an InputError if the data set lacks any.
std::vector<int> channel_rows(const Names& wanted, const DatasetReader& dataset);

}  // namespace candle
