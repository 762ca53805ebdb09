#include "exchange.hpp"

#include <set>

#include "candle/core/files.hpp"
#include "candle/formats/hdf5.hpp"
#include "candle/formats/hdf5_lock.hpp"
#include "candle/formats/numeric_table.hpp"
#include "spread.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

hdf5::Format inputs_format() { return {.name = "candle evaluation inputs", .version = 1}; }

void write_sample(HighFive::File& file, const Sample& sample) {
  const Problem& problem = sample.problem;
  const std::string group = sample.labels.name + "/";
  hdf5::write(file, group + "data", sample.data, "V, T or T/m");
  hdf5::write(file, group + "gain", problem.gain, "V, T or T/m per A/m");
  hdf5::write(file, group + "position", problem.position);
  hdf5::write(file, group + "channels", problem.channels);
  hdf5::write(file, group + "sensors", problem.sensors);
  std::vector<int> edges;
  for (int region = 0; region < std::ssize(problem.neighbours); ++region)
    for (const int other : problem.neighbours[region])
      if (other > region) edges.insert(edges.end(), {region, other});
  hdf5::write(file, group + "edges", edges.data(), {std::ssize(edges) / 2, 2});
  if (problem.noise_covariance)
    hdf5::write(file, group + "noise_covariance", problem.noise_covariance->data(),
                {problem.gain.rows(), problem.gain.rows()});
  hdf5::write(file, group + "sources", sample.sources);
  if (sample.site) hdf5::write(file, group + "site", Points{*sample.site});
  auto node = file.getGroup(sample.labels.name);
  node.createAttribute("sfreq", problem.rate);
  node.createAttribute("scored", std::vector{sample.first_scored, sample.first_scored + sample.scored});
}

/// What a tool has stored for one sample. Any part may be empty.
struct Stored {
  Matrix activity;
  Matrix active = {};
  Matrix probability = {};
};

/// Calls `use` with the open file, once that is known to have a group for each of `names`.
template <class Use>
auto with_groups(const Path& path, const Names& names, Use use) {
  const std::scoped_lock lock(hdf5::library_mutex);
  const HighFive::SilenceHDF5 quiet;
  try {
    const HighFive::File file(path.string());
    for (const std::string& name : names)
      if (!file.exist(name)) throw InputError(path, "has no group {}", name);
    return use(file);
  } catch (const HighFive::Exception& error) {
    throw InputError(path, "cannot be read as HDF5: {}", error.what());
  }
}

Stored read_group(const Path& path, const std::string& name) {
  return with_groups(path, {name}, [&](const HighFive::File& file) {
    const auto read = [&](const char* part) {
      if (!file.getGroup(name).exist(part)) return Matrix();
      const auto stored = file.getGroup(name).getDataSet(part);
      const auto shape = stored.getDimensions();
      if (shape.empty() || shape.size() > 2 || stored.getElementCount() > (size_t{1} << 30U))
        throw InputError(path, "{}/{} must be a vector or a matrix of at most 2^30 numbers", name, part);
      Matrix values(shape[0], shape.size() == 2 ? shape[1] : 1);
      stored.read_raw(values.data());
      return values;
    };
    Stored stored{.activity = read("activity"), .active = read("active"), .probability = read("probability")};
    if (stored.activity.size() == 0) stored.activity = read("map");
    return stored;
  });
}

Path matrix_file(const Path& folder, const std::string& name) {
  for (const char* extension : {".npy", ".mat", ".tsv", ".csv", ".txt"})
    if (Path file = folder / (name + extension); fs::exists(file)) return file;
  throw InputError(folder, "has no {}.npy, .mat, .tsv, .csv or .txt", name);
}

/// The root mean square over each region's vertices.
Matrix pooled_vertices(const Matrix& values, const Atlas& atlas) {
  Matrix sums = Matrix::Zero(std::ssize(atlas.names), values.cols());
  Vector counts = Vector::Zero(sums.rows());
  const float largest = std::max(values.cwiseAbs().maxCoeff(), std::numeric_limits<float>::min());
  for (Index vertex = 0; vertex < values.rows(); ++vertex)
    if (const int region = atlas.vertex_region[vertex]; region != no_region) {
      sums.row(region) += (values.row(vertex) / largest).cwiseAbs2();
      ++counts[region];
    }
  return largest * (counts.cwiseMax(1).cwiseInverse().asDiagonal() * sums).cwiseSqrt();
}

}  // namespace

Names write_inputs(const Path& file, const std::vector<SampleSet>& sets, const Config& config) {
  Names skipped;
  hdf5::write_file(file, inputs_format(), "SI", config.yaml(), [&](HighFive::File& output) {
    std::set<const SampleSet*> written;
    const auto write_set = [&](const SampleSet* set) {
      if (set == nullptr || !written.insert(set).second) return;
      for (int index = 0; index < std::ssize(set->names); ++index)
        if (const auto sample = load_or_skip(*set, index, skipped)) write_sample(output, *sample);
    };
    for (const SampleSet& set : sets) {
      write_set(&set);
      write_set(set.validation.get());
    }
  });
  return skipped;
}

std::string inputs_configuration(const Path& file) { return hdf5::configuration_of(file, inputs_format()); }

StoredEstimates::StoredEstimates(Path path) : path_(std::move(path)) {
  if (!fs::is_directory(path_)) require_file(path_);
}

void StoredEstimates::require(const Names& samples) const {
  if (!fs::is_directory(path_)) return with_groups(path_, samples, [](const HighFive::File&) {});
  for (const std::string& name : samples) matrix_file(path_, name);
}

Estimate StoredEstimates::of(const Sample& sample) const {
  const std::string& name = sample.labels.name;
  Stored stored = fs::is_directory(path_) ? Stored{.activity = read_numeric_table(matrix_file(path_, name))}
                                          : read_group(path_, name);
  const Index regions = sample.problem.gain.cols();
  Matrix& activity = stored.activity;
  const auto are_places = [&](Index count) {
    return count == regions || (sample.head && count == std::ssize(sample.head->atlas.vertex_region));
  };
  if (!are_places(activity.rows())) activity.transposeInPlace();
  const Index samples = activity.cols();
  if (!are_places(activity.rows()) ||
      (samples != 1 && samples != sample.scored && samples != sample.data.cols()))
    throw InputError(path_, "the estimate of {} is {} x {}, but needs {} regions by 1 or {} samples", name,
                     samples, activity.rows(), regions, sample.data.cols());
  if (!activity.allFinite()) throw InputError(path_, "the estimate of {} is not finite", name);
  if (activity.rows() != regions) activity = pooled_vertices(activity, sample.head->atlas);
  if (samples > sample.scored) activity = activity.middleCols(sample.first_scored, sample.scored).eval();
  Estimate estimate = pool_over_time(std::move(activity));

  const auto shares = [&](const Matrix& values, const char* part) -> Vector {
    if (values.size() != regions || !(values.array() >= 0 && values.array() <= 1).all())
      throw InputError(path_, "{}/{} must hold a number from 0 to 1 for each of {} regions", name, part,
                       regions);
    return values.reshaped();
  };
  if (stored.probability.size() > 0) estimate.probability = shares(stored.probability, "probability");
  if (stored.active.size() > 0 || estimate.probability) {
    const Vector chosen = stored.active.size() > 0 ? shares(stored.active, "active") : *estimate.probability;
    estimate.active.clear();
    for (int region = 0; region < regions; ++region)
      if (chosen[region] > 0.5F) estimate.active.push_back(region);
  }
  return estimate;
}

}  // namespace candle
