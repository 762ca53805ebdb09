#include "recorded_noise.hpp"

#include "candle/formats/recordings.hpp"
#include "candle/signal/channel_names.hpp"
#include "candle/signal/preprocessing.hpp"
#include "candle/signal/spherical_spline.hpp"

namespace candle {
namespace {

constexpr double longest_seconds = 1800;  // over all recordings: every process holds them in memory

/// [the cap's channels, the recording's]
Matrix onto_cap(const Names& names, const Sensors& sensors, const Path& file) {
  const auto matches = match_electrodes(sensors.names, names);
  const Point centre = bounding_box(sensors.positions).center();
  Points all;
  Points present;
  std::vector<int> columns;
  for (size_t i = 0; i < matches.size(); ++i) {
    all.push_back((sensors.positions[i] - centre).normalized());
    if (!matches[i]) continue;
    present.push_back(all.back());
    columns.push_back(*matches[i]);
  }
  if (4 * present.size() < all.size())
    throw InputError(file, "has only {} of the cap's {} channels; it needs a quarter", present.size(),
                     all.size());
  Matrix mapping = Matrix::Zero(std::ssize(all), std::ssize(names));
  mapping(Eigen::placeholders::all, columns) = spherical_spline(present, all);
  for (Index i = 0; i < mapping.rows(); ++i)
    if (matches[i]) mapping.row(i) = Eigen::RowVectorXf::Unit(mapping.cols(), *matches[i]);
  return mapping;
}

}  // namespace

Matrix load_recorded_noise(const Config& config, const Sensors& sensors, double rate) {
  Preprocessing preprocessing(config);
  preprocessing.output_rate = rate;
  Names names = config.texts("noise.recordings");
  std::erase(names, "");
  Matrix joined(sensors.names.size(), 0);
  for (const std::string& name : names) {
    const Path file = config.resolve(name);
    const RecordingFile recording = open_recording(file);
    std::vector<int> rows = recording.all_rows();
    std::erase_if(rows, [&](int row) {
      return recording.channels[row].type != "eeg" || recording.channels[row].is_bad;
    });
    Names sites;
    for (const int row : rows) sites.push_back(recording.channels[row].site);
    const Matrix mapping = onto_cap(sites, sensors, file);
    Index wanted = std::lround(longest_seconds / static_cast<double>(names.size()) * recording.rate);
    for (const Stretch& stretch : recording.stretches) {
      const Index count = std::min(stretch.count, wanted);
      if (static_cast<double>(count) < recording.rate) continue;
      wanted -= count;
      const Matrix piece = average_referenced(
          preprocessing.apply(multiply(mapping, recording.read(rows, stretch.first, count)), recording.rate));
      const double rms = piece.cast<double>().norm() / std::sqrt(piece.size());
      if (!(rms > 0)) throw InputError(file, "is flat, or has samples that are no numbers");
      joined.conservativeResize(Eigen::NoChange, joined.cols() + piece.cols());
      joined.rightCols(piece.cols()) = piece / rms;
    }
  }
  return joined;
}

}  // namespace candle
