#include "candle/localize/describe.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "candle/core/sum_of_squares.hpp"

namespace candle {
namespace {

using Json = nlohmann::ordered_json;

/// Of each channel. Samples that are no numbers count as 0.
Eigen::VectorXd energy_of(const Recording& recording, const Stretch& stretch) {
  const std::vector<int> rows = recording.all_rows();
  const Index piece = std::max<Index>(1, (1 << 19) / std::ssize(rows));
  Eigen::VectorXd sums = Eigen::VectorXd::Zero(std::ssize(rows));
  for (Index done = 0; done < stretch.count; done += piece) {
    const Matrix values = recording.read(rows, stretch.first + done, std::min(piece, stretch.count - done));
    const Eigen::VectorXd squares = sum_of_squares(values);
    sums += squares.allFinite() ? squares : sum_of_squares(values.array().isFinite().select(values, 0));
  }
  return sums;
}

std::vector<double> roots(const Eigen::VectorXd& squares, Index samples) {
  const Eigen::VectorXd values = (squares / static_cast<double>(samples)).cwiseSqrt();
  return {values.begin(), values.end()};
}

Json channels_json(const RecordingFile& recording, const std::vector<double>& rms) {
  std::set<std::string> placed(recording.sensors.electrodes.names.begin(),
                               recording.sensors.electrodes.names.end());
  for (const MegChannel& coil : recording.sensors.coils) placed.insert(coil.name);
  Json channels = Json::array();
  for (size_t row = 0; const Channel& channel : recording.channels)
    channels.push_back({{"name", channel.name},
                        {"type", channel.type},
                        {"rms", rms[row++]},
                        {"unit", channel.in_si && !channel.unit.starts_with('T') ? "V" : channel.unit},
                        {"bad", channel.is_bad},
                        {"has_position", placed.contains(channel.name)}});
  return channels;
}

Json events_json(const std::vector<Event>& events) {
  Json list = Json::array();
  for (const Event& event : events)
    list.push_back({{"onset", event.onset}, {"duration", event.duration}, {"label", event.label}});
  return list;
}

Json gaps_json(const Recording& recording) {
  Json gaps = Json::array();
  for (size_t index = 1; index < recording.stretches.size() && recording.kind == RecordingKind::continuous;
       ++index) {
    const double onset = recording.end_of(recording.stretches[index - 1]);
    gaps.push_back({{"onset", onset},
                    {"duration", recording.stretches[index].onset - onset},
                    {"sample", recording.stretches[index].first}});
  }
  return gaps;
}

}  // namespace

std::string describe_recording(const Path& file, const ArrayOptions& array) {
  constexpr std::array kinds = {"continuous", "epochs", "averages"};
  const RecordingFile recording = open_recording(file, array);
  const bool is_continuous = recording.kind == RecordingKind::continuous;
  Eigen::VectorXd total = Eigen::VectorXd::Zero(std::ssize(recording.channels));
  Json segments = Json::array();
  for (const Stretch& stretch : recording.stretches) {
    const Eigen::VectorXd squares = energy_of(recording, stretch);
    total += squares;
    if (is_continuous) continue;
    segments.push_back({{"label", stretch.label},
                        {"tmin", stretch.onset},
                        {"samples", stretch.count},
                        {"trials", stretch.trials}});
    if (recording.kind == RecordingKind::averages) segments.back()["rms"] = roots(squares, stretch.count);
  }
  const std::vector<double> rms = recording.kind == RecordingKind::averages
                                      ? segments[0]["rms"].get<std::vector<double>>()
                                      : roots(total, recording.samples());
  const Json description = {
      {"kind", recording.channels.empty() ? "annotations" : kinds.at(static_cast<size_t>(recording.kind))},
      {"sfreq", recording.rate},
      {"samples", is_continuous ? recording.samples() : recording.stretches.front().count},
      {"channels", channels_json(recording, rms)},
      {"segments", segments},
      {"events", events_json(recording.events)},
      {"triggers", events_json(trigger_events(recording))},
      {"gaps", gaps_json(recording)},
      {"notes", recording.notes}};
  return description.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace candle
