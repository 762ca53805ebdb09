#include "channel_choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "candle/signal/channel_names.hpp"

namespace candle {
namespace {

constexpr size_t fewest_channels = 8;

/// The median step between samples some 20 ms apart. Offsets, drift and a few large discharges do not move
/// it.
float typical_swing(const Recording& recording, int row) {
  constexpr Index probes = 4000;
  const Matrix samples = recording.read(std::array{row}, 0, recording.samples());
  const Index lag = std::clamp<Index>(std::lround(0.023 * recording.rate), 1, samples.cols());
  const Index span = samples.cols() - lag;
  std::vector<float> swings = {0};
  for (Index probe = 0; probe < std::min(probes, span); ++probe) {
    const Index t = probe * span / std::min(probes, span);
    swings.push_back(std::abs(samples(0, t + lag) - samples(0, t)));
  }
  const auto middle = swings.begin() + std::ssize(swings) / 2;
  std::ranges::nth_element(swings, middle);
  return *middle;
}

bool is_bipolar(const std::string& name) {
  const std::string key = electrode_key(name);
  return key.find('-') != std::string::npos;
}

/// Candidate channels, and why the others were dropped.
class Sieve {
 public:
  explicit Sieve(const Recording& recording) : recording_(recording), rows(recording.channels.size()) {
    std::iota(rows.begin(), rows.end(), 0);
  }

  template <class Predicate>
  void drop(const char* reason, Predicate applies) {
    Names dropped;
    std::vector<int> kept;
    for (const int row : rows) {
      if (applies(row))
        dropped.push_back(recording_.channels[row].name);
      else
        kept.push_back(row);
    }
    rows = std::move(kept);
    if (!dropped.empty()) reasons.push_back(fmt::format("Left out, {}: {}.", reason, list_briefly(dropped)));
  }

 private:
  const Recording& recording_;

 public:
  std::vector<int> rows;
  Names reasons;
};

}  // namespace

Names eeg_channel_names(const Recording& recording, bool standard_positions, const Path& file) {
  Names names;
  std::set<std::string> keys;
  for (const Channel& channel : recording.channels) {
    if (channel.type != "eeg") continue;
    names.push_back(channel.name);
    keys.insert(electrode_key(channel.name));
  }
  if (standard_positions && keys.contains("a3") && keys.contains("a4"))
    throw InputError(file,
                     "its channels are numbered A1, A2, A3 and so on; name the cap or its file with "
                     "--electrodes, such as biosemi128");
  if (names.size() < fewest_channels)
    throw InputError(file, "has {} EEG channels; at least {} are needed", names.size(), fewest_channels);
  return names;
}

ChannelChoice choose_channels(const Recording& recording, const Names& electrodes, const Path& file,
                              Names& notes) {
  Names names;
  for (const Channel& channel : recording.channels) names.push_back(channel.name);
  const auto matches = match_electrodes(names, electrodes);
  const auto in_volts = [&](int row) { return recording.channels[row].in_si; };
  const auto is_flat = [&](int row) {
    const Matrix samples = recording.read(std::array{row}, 0, recording.samples());
    return samples.minCoeff() == samples.maxCoeff();
  };

  Sieve sieve(recording);
  sieve.drop("as not EEG", [&](int row) { return recording.channels[row].type != "eeg"; });
  sieve.drop("as bipolar, where a common reference is needed",
             [&](int row) { return !matches[row] && is_bipolar(names[row]); });
  sieve.drop("for want of a position (see --electrodes)", [&](int row) { return !matches[row]; });
  const bool any_in_volts = std::ranges::any_of(sieve.rows, in_volts);
  sieve.drop("for a unit that is no voltage", [&](int row) { return any_in_volts && !in_volts(row); });
  sieve.drop("as flat", is_flat);
  std::set<int> taken;
  sieve.drop("as a second channel of one electrode",
             [&](int row) { return !taken.insert(matches[row].value_or(0)).second; });

  std::map<int, float> swing;
  std::vector<float> sorted = {0};
  for (const int row : sieve.rows) sorted.push_back(swing[row] = typical_swing(recording, row));
  std::ranges::sort(sorted);
  constexpr float wild_factor = 20;
  const float usual = sorted[sorted.size() / 2];
  sieve.drop("as over 20 times as noisy as the median channel",
             [&](int row) { return usual > 0 && swing[row] > wild_factor * usual; });

  if (sieve.rows.size() < fewest_channels)
    throw InputError(file, "has {} usable EEG channels; at least {} are needed. {}", sieve.rows.size(),
                     fewest_channels, fmt::join(sieve.reasons, " "));
  notes.insert(notes.end(), sieve.reasons.begin(), sieve.reasons.end());
  if (!any_in_volts)
    notes.emplace_back(
        "The file gives no voltage unit. Microvolts were assumed: places are unaffected, but strengths may "
        "be wrong.");
  ChannelChoice choice{.rows = sieve.rows, .electrodes = {}, .volts_per_unit = any_in_volts ? 1 : 1e-6F};
  for (const int row : sieve.rows) choice.electrodes.push_back(matches[row].value_or(0));
  return choice;
}

}  // namespace candle
