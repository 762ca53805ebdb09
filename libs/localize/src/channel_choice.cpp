#include "channel_choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "candle/signal/channel_names.hpp"
#include "channel_health.hpp"

namespace candle {
namespace {

constexpr size_t fewest_channels = 8;

bool is_wanted(const std::string& type, const std::string& choice) {
  if (type == "eeg") return choice == "all" || choice == "eeg";
  return (type == "mag" || type == "grad") && (choice == "all" || choice == "meg" || choice == type);
}

/// Candidate channels, and why the others were dropped.
class Sieve {
 public:
  explicit Sieve(const Recording& recording) : rows(recording.all_rows()), recording_(recording) {}

  template <class Predicate>
  void drop(const std::string& reason, const Predicate& applies) {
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

  std::vector<int> rows;
  Names reasons;

 private:
  const Recording& recording_;
};

Names listed(const Recording& recording, const std::function<std::string(const Channel&)>& text_of) {
  Names names;
  std::ranges::transform(recording.channels, std::back_inserter(names), text_of);
  return names;
}

/// A channel is named for one sensor, or for the two electrodes that it lies between.
std::vector<std::optional<ChosenChannel>> find_sensors(const Recording& recording, const Sensors& sensors) {
  const auto match = [&](const auto& text_of) {
    return match_electrodes(listed(recording, text_of), sensors.names);
  };
  const auto whole = match(&Channel::site);
  const auto active = match([](const Channel& channel) { return electrode_pair(channel.site).active; });
  const auto reference = match([](const Channel& channel) { return electrode_pair(channel.site).reference; });
  const Names types = sensors.types();
  std::vector<std::optional<ChosenChannel>> found(recording.channels.size());
  for (const int row : recording.all_rows()) {
    const Channel& channel = recording.channels[row];
    const std::string other = channel.type == "eeg" ? electrode_pair(channel.site).reference : "";
    const auto sensor = whole[row] || channel.type != "eeg" ? whole[row] : active[row];
    if (!sensor || types[*sensor] != channel.type) continue;
    found[row] = {.row = row, .sensor = *sensor};
    // Where an ear is, or whether it was linked to the other, is too uncertain to model.
    if (is_ear(other) || (!whole[row] && !reference[row]))
      found[row]->reference = other;
    else if (!whole[row] && !other.empty() && types[*reference[row]] == "eeg")
      found[row]->reference_sensor = reference[row];
  }
  return found;
}

std::vector<bool> named_rows(const Recording& recording, const Names& names) {
  std::vector<bool> named;
  for (const auto& match : match_electrodes(listed(recording, &Channel::name), names))
    named.push_back(match.has_value());
  return named;
}

void drop_unhealthy(Sieve& sieve, const Recording& recording, const std::vector<ChannelHealth>& health) {
  const auto is_alive = [&](int row) { return !health[row].is_flat; };
  // Only parts of a long recording are looked at, and all may have been silent.
  if (std::ranges::any_of(sieve.rows, is_alive) || recording.stretches.size() > 1 ||
      static_cast<double>(recording.samples()) < 40 * recording.rate)
    if (recording.samples() > std::ssize(recording.stretches)) sieve.drop("as flat", std::not_fn(is_alive));
  sieve.drop("as dead, at under 1/50 of the median channel and unlike its neighbours",
             [&](int row) { return health[row].level < 0.02 && health[row].likeness < 0.5; });
  sieve.drop("as wild, at many times the median channel", [&](int row) {
    return (health[row].level > 6 && health[row].likeness < 0.5) ||
           (health[row].level > 50 && recording.channels[row].type == "eeg");
  });
}

/// Returns the volts per unit.
float judge_amplitudes(const Recording& recording, const std::vector<int>& rows,
                       const std::vector<ChannelHealth>& health, Names& notes) {
  std::vector<int> eeg = rows;
  std::erase_if(eeg, [&](int row) { return recording.channels[row].type != "eeg"; });
  if (eeg.empty()) return 1;
  std::ranges::sort(eeg, {}, [&](int row) { return health[row].swing; });
  const float swing = health[eeg[eeg.size() / 2]].swing;
  if (!recording.channels[eeg.front()].in_si) {
    const bool like_volts = swing > 0 && swing < 1e-3F;
    notes.push_back(fmt::format(
        "The file gives no voltage unit. {} were assumed: places are unaffected, but strengths may be wrong.",
        like_volts ? "Volts" : "Microvolts"));
    return like_volts ? 1 : 1e-6F;
  }
  if (swing > 1e-2F || (swing > 0 && swing < 1e-10F))
    notes.push_back(
        fmt::format("The EEG moves by {:.2g} V, so the file's unit may be wrong. Places are unaffected, but "
                    "strengths are not.",
                    swing));
  return 1;
}

}  // namespace

HeadRequest head_request(const RecordingFile& recording, const LocalizeOptions& options, const Path& file) {
  HeadRequest request{.options = options.head};
  std::set<std::string> keys;
  Names eeg;
  size_t coils = 0;
  for (const Channel& channel : recording.channels) {
    if (!is_wanted(channel.type, options.channels)) continue;
    request.channels.push_back(channel.site);
    if (channel.type != "eeg") {
      ++coils;
      continue;
    }
    eeg.push_back(channel.site);
    const auto [active, reference] = electrode_pair(channel.site);
    keys.insert(active);
    if (!reference.empty())
      request.channels.insert(request.channels.end(), {active, is_ear(reference) ? active : reference});
    if (reference.empty() && electrode_key(channel.site) != active) request.channels.push_back(active);
  }
  if (eeg.size() + coils < fewest_channels)
    throw InputError(file, "has {} {} channels; at least {} are needed", eeg.size() + coils,
                     options.channels == "all" ? "EEG or MEG" : options.channels, fewest_channels);
  request.options.sensors.eeg = !eeg.empty();
  request.options.sensors.meg = coils > 0;
  if (!options.head.sensors.electrodes.empty()) return request;

  const FifSensors& own = recording.sensors;
  if ((coils > 0 && !own.coils.empty()) || (!eeg.empty() && 2 * own.electrodes.names.size() >= eeg.size())) {
    request.recorded = {.sensors = own, .on_head_axes = recording.on_head_axes, .origin = file};
    request.recorded->sensors.electrodes.unplaced
        .clear();  // they are named with the other channels that are left out
  } else if (keys.contains("a3") && keys.contains("a4")) {
    throw InputError(file,
                     "its channels are numbered A1, A2, A3 and so on; name the cap or its file with "
                     "--electrodes, such as biosemi128");
  }
  return request;
}

ChannelChoice choose_channels(const Recording& recording, const Plan& plan, const Sensors& sensors,
                              const std::optional<Covariance>& covariance, const LocalizeOptions& options,
                              const Path& file, Names& notes) {
  const auto& channels = recording.channels;
  const auto found = find_sensors(recording, sensors);
  Sieve sieve(recording);
  const bool has_meg =
      std::ranges::any_of(channels, [](const Channel& channel) { return is_wanted(channel.type, "meg"); });
  sieve.drop(has_meg ? "as neither EEG nor MEG" : "as not EEG",
             [&](int row) { return !is_wanted(channels[row].type, "all"); });
  std::erase_if(sieve.rows, [&](int row) { return !is_wanted(channels[row].type, options.channels); });
  sieve.drop("as marked bad", [&, named = named_rows(recording, options.bad_channels)](int row) {
    return channels[row].is_bad || named[row];
  });
  for (size_t index = 0;
       const auto& match : match_electrodes(options.bad_channels, listed(recording, &Channel::name)))
    if (const std::string& name = options.bad_channels[index++]; !match)
      sieve.reasons.push_back(fmt::format("--bad names {}, which the recording lacks.", name));
  sieve.drop("for want of a position (see --electrodes)", [&](int row) { return !found[row]; });
  if (covariance) {
    const auto known = named_rows(recording, covariance->channels);
    const auto bad = named_rows(recording, covariance->bad_channels);
    sieve.drop("as missing or bad in the noise covariance", [&](int row) { return !known[row] || bad[row]; });
  }
  const bool any_in_si = std::ranges::any_of(sieve.rows, [&](int row) { return channels[row].in_si; });
  sieve.drop("for a unit that is no voltage", [&](int row) { return any_in_si && !channels[row].in_si; });

  Points places(channels.size(), Point::Zero());
  for (const int row : sieve.rows) places[row] = sensors.positions[found[row]->sensor];
  const std::vector<ChannelHealth> health = examine_channels(recording, plan, sieve.rows, places);
  drop_unhealthy(sieve, recording, health);
  std::set<std::tuple<int, std::optional<int>, std::string>> taken;
  sieve.drop("as a second channel of one electrode", [&](int row) {
    return found[row]->reference_sensor == found[row]->sensor ||
           !taken.emplace(found[row]->sensor, found[row]->reference_sensor, found[row]->reference).second;
  });
  const auto kind_of = [&](int row) { return std::pair(channels[row].type == "eeg", found[row]->reference); };
  std::multiset<std::pair<bool, std::string>> references;
  for (const int row : sieve.rows)
    if (!found[row]->reference_sensor) references.insert(kind_of(row));
  sieve.drop("as no other channel shares its reference", [&](int row) {
    return kind_of(row).first && !found[row]->reference_sensor && references.count(kind_of(row)) < 2;
  });

  if (sieve.rows.size() < fewest_channels)
    throw InputError(file, "has {} usable channels; at least {} are needed. {}", sieve.rows.size(),
                     fewest_channels, fmt::join(sieve.reasons, " "));
  notes.insert(notes.end(), sieve.reasons.begin(), sieve.reasons.end());
  ChannelChoice choice{.channels = {},
                       .volts_per_unit = judge_amplitudes(recording, sieve.rows, health, notes)};
  for (const int row : sieve.rows) choice.channels.push_back(*found[row]);
  return choice;
}

}  // namespace candle
