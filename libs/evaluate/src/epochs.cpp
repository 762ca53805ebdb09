#include "epochs.hpp"

#include <cmath>
#include <map>

#include "candle/head/sensor_subset.hpp"
#include "candle/signal/channel_names.hpp"
#include "candle/signal/preprocessing.hpp"

namespace candle {
namespace {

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
  return problem_of(with_sensors(head, sensors), recording.rate);
}

Matrix read_referenced(const RecordingFile& recording, const std::vector<int>& rows, Index first,
                       Index count) {
  const Matrix samples = recording.read(rows, first, count);
  if (!samples.allFinite())
    throw InputError(recording.files[0], "holds values that are not finite in a good channel");
  return average_referenced(samples);
}

void average_trials(const RecordingFile& epochs, const std::vector<int>& rows, Index pulse, Sample& sample) {
  constexpr double loading = 0.1;  // MNE-Python's default for regularising a covariance
  constexpr float microvolts = 1e6F;
  const Index baseline = std::max<Index>(0, pulse - std::lround(0.05 * epochs.rate));
  const Index channels = std::ssize(rows);
  const auto trials = static_cast<float>(epochs.stretches.size());
  sample.data.setZero(channels, epochs.stretches[0].count);
  Matrix scatter = Matrix::Zero(channels, channels);
  for (const Stretch& stretch : epochs.stretches) {
    Matrix trial = read_referenced(epochs, rows, stretch.first, stretch.count);
    if (baseline > 1) {
      trial.colwise() -= trial.leftCols(baseline).rowwise().mean().eval();
      const Matrix quiet = microvolts * trial.leftCols(baseline);
      multiply_add(quiet, quiet.transpose(), scatter, 1 / (trials * static_cast<float>(baseline - 1)));
    }
    sample.data += trial / trials;
  }
  if (scatter.isZero(0)) return;
  const Matrix referenced_white = average_referenced(Matrix::Identity(channels, channels));
  sample.problem.noise_covariance =
      (scatter + static_cast<float>(loading) * scatter.diagonal().mean() * referenced_white).cast<double>() /
      (trials * microvolts * microvolts);
}

}  // namespace

Sample averaged_epochs(const RecordingFile& epochs, const Head& head, double reach_seconds) {
  const Index pulse = std::lround(-epochs.stretches[0].onset * epochs.rate);
  std::vector<int> rows;
  Sample sample{.labels = {}, .problem = problem_for(head, epochs, rows), .data = {}};
  average_trials(epochs, rows, pulse, sample);
  const Index reach = std::lround(reach_seconds * epochs.rate);
  sample.first_scored = std::max<Index>(0, pulse - reach);
  sample.scored = std::min(sample.data.cols(), pulse + reach + 1) - sample.first_scored;
  return sample;
}

}  // namespace candle
