#include "candle/formats/hdf5.hpp"
#include "result.hpp"

namespace candle {
namespace {

hdf5::Format sources_format() { return {.name = "candle sources", .version = 1}; }

/// Piece by piece, since a long recording's do not fit in memory.
template <class T>
void copy_rows(HighFive::File& file, const std::string& name, const RowSpool& spool, Index rows,
               Index columns, const std::string& units = "") {
  constexpr Index piece = 256;
  auto dataset = hdf5::create(file, name, {rows, columns}, HighFive::create_datatype<T>(), units);
  for (Index first = 0; first < rows; first += piece) {
    const Index count = std::min(piece, rows - first);
    const Eigen::VectorX<T> values = spool.get(first, count).reshaped<Eigen::RowMajor>().cast<T>();
    dataset
        .select({static_cast<size_t>(first), 0}, {static_cast<size_t>(count), static_cast<size_t>(columns)})
        .write_raw(values.data());
  }
}

void write_segments(HighFive::File& file, const Result& result) {
  const Index count = std::ssize(result.plan.segments);
  std::vector<double> onsets;
  std::vector<double> durations;
  std::vector<int> trials;
  std::vector<double> event_times;
  Names labels;
  for (int segment = 0; segment < count; ++segment) {
    onsets.push_back(result.plan.segments[segment].onset);
    durations.push_back(static_cast<double>(result.plan.segments[segment].samples) / result.plan.rate);
    trials.push_back(result.excerpt_of(segment).trials);
    if (const auto time = result.excerpt_of(segment).event_time) event_times.push_back(*time);
    if (result.plan.kind != RecordingKind::continuous) labels.push_back(result.excerpt_of(segment).label);
  }
  hdf5::write(file, "onset", onsets.data(), {count}, "s");
  hdf5::write(file, "duration", durations.data(), {count}, "s");
  hdf5::write(file, "trials", trials);
  if (!event_times.empty()) hdf5::write(file, "event_time", event_times.data(), {count}, "s");
  if (!labels.empty()) hdf5::write(file, "label", labels);
}

void write_maps(HighFive::File& file, const Result& result) {
  const Solution& solution = *result.solution;
  const Index segments = std::ssize(result.plan.segments);
  const Index regions = solution.mean_map.size();
  copy_rows<float>(file, "map", solution.maps, segments, regions, result.units);
  copy_rows<std::uint8_t>(file, "active", solution.active, segments, regions);
  if (solution.probability) copy_rows<float>(file, "probability", *solution.probability, segments, regions);
  hdf5::write(file, "mean_map", solution.mean_map.data(), {regions}, result.units);
}

void write_activity(HighFive::File& file, const Result& result) {
  const Solution& solution = *result.solution;
  const Index regions = solution.mean_map.size();
  std::map<int, const Matrix*> in_memory;
  for (const KeptSegment& entry : solution.strongest) in_memory[entry.segment] = &entry.estimate->activity;
  std::vector<int> kept;
  for (int segment = 0; segment < std::ssize(result.plan.segments); ++segment)
    if (solution.activity || in_memory.contains(segment)) kept.push_back(segment);
  Matrix padded(regions, longest_segment(result.plan));
  auto dataset = hdf5::create(file, "activity", {std::ssize(kept), regions, padded.cols()},
                              HighFive::create_datatype<float>(), result.units);
  dataset.createAttribute("rate", result.plan.rate);
  for (size_t place = 0; const int segment : kept) {
    const Matrix* values = in_memory.contains(segment) ? in_memory[segment] : &padded;
    if (values == &padded) {
      padded = solution.activity->get(segment * regions, regions);
    } else if (values->cols() < padded.cols()) {
      padded.setZero().leftCols(values->cols()) = *values;
      values = &padded;
    }
    dataset.select({place++, 0, 0}, {1, static_cast<size_t>(regions), static_cast<size_t>(padded.cols())})
        .write_raw(values->data());
  }
  hdf5::write(file, "activity_segment", kept);
}

}  // namespace

void write_sources(const Path& file, const Result& result) {
  const std::string units = "map and activity: " + result.units + "; times: s; positions: m, surface RAS";
  hdf5::write_file(file, sources_format(), units, result.configuration, [&](HighFive::File& output) {
    output.createAttribute("method", result.method);
    output.createAttribute("strongest_segment", result.shown.front().segment);
    output.createAttribute("left_vertices", result.head.cortex.left_vertices);
    write_segments(output, result);
    write_maps(output, result);
    write_activity(output, result);
    hdf5::write(output, "vertex_region", result.head.atlas.vertex_region);
    hdf5::write(output, "names", result.head.atlas.names);
    hdf5::write(output, "anatomy", result.anatomy.names);
    hdf5::write(output, "position", result.head.regions.position);
    hdf5::write(output, "channels", result.head.sensors.names);
    hdf5::write(output, "notes", result.notes);
  });
}

std::string sources_configuration(const Path& file) { return hdf5::configuration_of(file, sources_format()); }

}  // namespace candle
