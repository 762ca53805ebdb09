#include "real_data.hpp"

#include <map>

#include "candle/signal/channel_names.hpp"
#include "candle/signal/preprocessing.hpp"

namespace candle {

std::shared_ptr<const Head> LastHead::get(const std::string& key, const std::function<Head()>& build) {
  if (key != key_) {
    key_ = key;
    head_ = nullptr;
    try {
      head_ = std::make_shared<const Head>(build());
    } catch (const InputError& error) {
      failure_ = error.what();
    }
  }
  if (!head_) throw InputError(failure_);
  return head_;
}

Problem problem_for(const Head& head, const RecordingFile& recording, std::vector<int>& rows) {
  constexpr size_t fewest_channels = 8;
  Names channels;
  for (const Channel& channel : recording.channels)
    channels.push_back(channel.type == "eeg" && !channel.is_bad ? channel.site : "");
  std::map<int, int> row_of_sensor;
  for (int row = 0; const auto& sensor : match_electrodes(channels, head.sensors.names)) {
    if (sensor && *sensor >= std::ssize(head.sensors.coils)) row_of_sensor.emplace(*sensor, row);
    ++row;
  }
  if (row_of_sensor.size() < fewest_channels)
    throw InputError(recording.files[0],
                     "only {} of its channels are good EEG with a position; at least {} are needed",
                     row_of_sensor.size(), fewest_channels);
  std::vector<int> sensors;
  rows.clear();
  for (const auto [sensor, row] : row_of_sensor) {
    sensors.push_back(sensor);
    rows.push_back(row);
  }
  Head used = head;
  used.sensors = select_sensors(head.sensors, sensors);
  used.lead_field = head.lead_field(sensors, Eigen::placeholders::all);
  return problem_of(used, recording.rate);
}

Matrix read_referenced(const RecordingFile& recording, const std::vector<int>& rows, Index first,
                       Index count) {
  const Matrix samples = recording.read(rows, first, count);
  if (!samples.allFinite())
    throw InputError(recording.files[0], "holds values that are not finite in a good channel");
  return average_referenced(samples);
}

}  // namespace candle
