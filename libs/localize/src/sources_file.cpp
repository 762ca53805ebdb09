#include "candle/formats/hdf5.hpp"
#include "result.hpp"

namespace candle {
namespace {

hdf5::Format sources_format() { return {.name = "candle sources", .version = 1}; }

void write_maps(HighFive::File& file, const Result& result) {
  const Index segments = std::ssize(result.estimates);
  const Index regions = std::ssize(result.head.atlas.names);
  Matrix map(segments, regions);
  Matrix probability(result.estimates.front().probability ? segments : 0, regions);
  std::vector<std::uint8_t> active(segments * regions);
  std::vector<double> onsets;
  std::vector<double> durations;
  for (Index segment = 0; segment < segments; ++segment) {
    const Estimate& estimate = result.estimates[segment];
    map.row(segment) = estimate.map;
    if (estimate.probability) probability.row(segment) = *estimate.probability;
    for (const int region : estimate.active) active[segment * regions + region] = 1;
    onsets.push_back(result.segments[segment].onset);
    durations.push_back(static_cast<double>(result.segments[segment].eeg.cols()) /
                        result.preprocessing.output_rate);
  }
  hdf5::write(file, "map", map, result.units);
  hdf5::write(file, "active", active.data(), {segments, regions});
  if (probability.rows() > 0) hdf5::write(file, "probability", probability);
  hdf5::write(file, "onset", onsets.data(), {segments}, "s");
  hdf5::write(file, "duration", durations.data(), {segments}, "s");
}

void write_activity(HighFive::File& file, const Result& result) {
  const Index regions = std::ssize(result.head.atlas.names);
  std::vector<int> kept;
  Index samples = 0;
  for (int segment = 0; segment < std::ssize(result.estimates); ++segment) {
    if (result.estimates[segment].activity.size() > 0) kept.push_back(segment);
    samples = std::max(samples, result.estimates[segment].activity.cols());
  }
  Matrix stacked = Matrix::Zero(std::ssize(kept) * regions, samples);
  for (Index row = 0; const int segment : kept) {
    const Matrix& activity = result.estimates[segment].activity;
    stacked.block(regions * row++, 0, regions, activity.cols()) = activity;
  }
  hdf5::write(file, "activity", stacked.data(), {std::ssize(kept), regions, samples}, result.units);
  file.getDataSet("activity").createAttribute("rate", result.preprocessing.output_rate);
  hdf5::write(file, "activity_segment", kept);
}

}  // namespace

void write_sources(const Path& file, const Result& result) {
  const std::string units = "map and activity: " + result.units + "; times: s; positions: m, surface RAS";
  hdf5::write_file(file, sources_format(), units, result.configuration, [&](HighFive::File& output) {
    output.createAttribute("method", result.method);
    write_maps(output, result);
    write_activity(output, result);
    hdf5::write(output, "vertex_region", result.head.atlas.vertex_region);
    hdf5::write(output, "names", result.head.atlas.names);
    hdf5::write(output, "position", result.head.regions.position);
    hdf5::write(output, "channels", result.head.sensors.names);
    hdf5::write(output, "notes", result.notes);
  });
}

std::string sources_configuration(const Path& file) {
  std::string configuration;
  try {
    hdf5::read_file(file, sources_format(), [&](const HighFive::File& input) {
      input.getAttribute("configuration").read(configuration);
    });
  } catch (const InputError&) {
    return "";
  }
  return configuration;
}

}  // namespace candle
