#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "candle/core/text.hpp"

namespace candle {

/// The electrode that a channel's name stands for, in a form fit for comparing: "EEG Fp1-REF" and "fp1." give
/// "fp1", and the old T3 gives "t7". A bipolar name such as "Fp1-F7" keeps both parts.
std::string electrode_key(std::string_view name);

/// The keys of the two electrodes that a channel lies between. `reference` is empty where it is a common one.
struct ElectrodePair {
  std::string active;
  std::string reference;
};
ElectrodePair electrode_pair(std::string_view name);

/// A1, A2, M1 and M2, as keys.
bool is_ear(std::string_view key);

/// What a label says about its signal: "eeg" unless it names another kind.
std::string channel_type(std::string_view name);

/// For each of `wanted`, where that electrode is in `available`. The same spelling wins over the same key,
/// and that over the same letters and digits ("MEG 0113", "MEG0113").
std::vector<std::optional<int>> match_electrodes(const Names& wanted, const Names& available);

}  // namespace candle
