#include <algorithm>
#include <cmath>
#include <map>

#include "candle/signal/channel_names.hpp"
#include "electrode_points.hpp"
#include "header_text.hpp"
#include "matlab_file.hpp"
#include "recording_readers.hpp"
#include "sample_blocks.hpp"

namespace candle {
namespace {
using namespace matlab;

/// The fields of a data set: in one structure, or since EEGLAB 2021 each a variable of its own.
class DataSet {
 public:
  explicit DataSet(const Path& path) : file(open_file(path)), path_(path) {
    structure_ = load("EEG");
    if (structure_ == nullptr) structure_ = load("ALLEEG");
    if (element_count(structure_) > 1) throw InputError(path, "holds several data sets; save each by itself");
  }

  [[nodiscard]] bool is_flat() const { return structure_ == nullptr; }
  const matvar_t* operator[](const char* name) { return is_flat() ? load(name) : field_of(structure_, name); }

  Index count(const char* name, Index most) {
    const auto value = number_of((*this)[name], path_);
    if (!value) throw InputError(path_, "is not an EEGLAB data set: it has no '{}'", name);
    return checked_count(*value, name, 1, most, path_);
  }

  File file;

 private:
  const matvar_t* load(const char* name) {
    return loaded_.emplace_back(Mat_VarRead(file.get(), name), &Mat_VarFree).get();
  }

  Path path_;
  std::vector<Variable> loaded_;
  const matvar_t* structure_ = nullptr;
};

/// EEGLAB has the nose along +X unless it says otherwise.
std::optional<Point> position_of(const matvar_t* locations, size_t index, const std::string& nose,
                                 const Path& file) {
  Point point;
  for (int axis = 0; const char* name : {"X", "Y", "Z"})
    point[axis++] = number_of(field_of(locations, name, index), file).value_or(NAN);
  if (!point.allFinite() || point.isZero()) return std::nullopt;
  const Point turned = nose.ends_with('Y') ? point : Point(-point.y(), point.x(), point.z());
  return nose.starts_with('-') ? Point(-turned.x(), -turned.y(), turned.z()) : turned;
}

void read_channels(DataSet& set, const Path& file, RecordingFile& recording) {
  const Index count = set.count("nbchan", most_channels);
  const matvar_t* locations = set["chanlocs"];
  const matvar_t* info = set["chaninfo"];
  const std::string nose = text_of(field_of(info, "nosedir"), file);
  ElectrodeTable& table = recording.sensors.electrodes;
  for (Index index = 0; index < count; ++index) {
    std::string name = text_of(field_of(locations, "labels", index), file);
    if (name.empty()) name = fmt::format("EEG {:03}", index);
    std::string type = lower_case(text_of(field_of(locations, "type", index), file));
    if (type != "misc") type = channel_type(type) == "eeg" ? channel_type(name) : channel_type(type);
    recording.channels.push_back({.name = name, .type = type, .unit = "µV"});
    if (const auto position = position_of(locations, index, nose, file); position && type == "eeg")
      add_point(table, name, *position);
  }
  const matvar_t* others = field_of(info, "nodatchans");
  ElectrodeTable marks;
  for (size_t index = 0; index < std::min<size_t>(element_count(others), most_channels); ++index)
    if (const auto position = position_of(others, index, nose, file))
      for (const char* field : {"labels", "description"}) {
        const std::string text = text_of(field_of(others, field, index), file);
        add_point(marks, lower_case(text) == "nz" ? "nasion" : text.substr(0, text.find(' ')), *position);
      }
  if (marks.has_fiducials()) table.fiducials = marks.fiducials;
}

/// Copies the samples inside a .set to a scratch file. A variable of its own is read in pieces.
std::shared_ptr<const DataFile> copy_samples(DataSet& set, matvar_t* info, const matvar_t& data,
                                             const Path& file) {
  constexpr size_t piece_bytes = size_t{64} << 20U;
  const auto copy = DataFile::scratch(file);
  if (info == nullptr) {
    if (data.data != nullptr) copy->append({static_cast<const std::byte*>(data.data), data.nbytes});
    return copy;
  }
  std::vector<int> start(data.rank);
  const std::vector<int> stride(data.rank, 1);
  std::vector<int> edge(data.dims, data.dims + data.rank);
  const int length = edge.back();
  const size_t slice = element_count(&data) / length * Mat_SizeOfClass(data.class_type);
  std::vector<std::byte> bytes;
  for (; start.back() < length; start.back() += edge.back()) {
    edge.back() = static_cast<int>(std::clamp<size_t>(piece_bytes / slice, 1, length - start.back()));
    bytes.resize(slice * edge.back());
    if (Mat_VarReadData(set.file.get(), info, bytes.data(), start.data(), stride.data(), edge.data()) != 0)
      throw InputError(file, "is cut short or damaged");
    copy->append(bytes);
  }
  return copy;
}

SampleBlock find_samples(DataSet& set, Index count, const Path& file, RecordingFile& recording) {
  constexpr double best_compression = 1100;  // deflate's
  const Variable info(set.is_flat() ? Mat_VarReadInfo(set.file.get(), "data") : nullptr, &Mat_VarFree);
  const matvar_t* data = info && info->class_type != MAT_C_CHAR ? info.get() : set["data"];
  if (data == nullptr) throw InputError(file, "is not an EEGLAB data set: it has no 'data'");
  const Index channels = std::ssize(recording.channels);
  SampleBlock block{.file = nullptr, .count = count};
  bool multiplexed = true;
  if (data->class_type == MAT_C_CHAR) {
    std::string name = text_of(data, file);
    Path samples = file.parent_path() / name.erase(0, name.find_last_of("/\\") + 1);
    if (std::error_code unusable_name; !std::filesystem::is_regular_file(samples, unusable_name))
      samples = Path(file).replace_extension(".fdt");  // the pair has been renamed
    multiplexed = samples.extension() != ".dat";
    block.file = DataFile::open(recording.files.emplace_back(samples));
  } else {
    const auto values = static_cast<double>(channels * count);
    if ((data->class_type != MAT_C_SINGLE && data->class_type != MAT_C_DOUBLE) || data->isComplex != 0 ||
        static_cast<double>(element_count(data)) != values || data->dims[0] != recording.channels.size() ||
        values > best_compression * static_cast<double>(std::filesystem::file_size(file)))
      throw InputError(file, "does not hold the {} channels of {} real samples that it claims", channels,
                       count);
    if (data->class_type == MAT_C_DOUBLE) block.type = SampleType::float64;
    block.file = copy_samples(set, info.get(), *data, file);
  }
  block.channel_stride = size_of(block.type) * (multiplexed ? 1 : count);
  block.time_stride = size_of(block.type) * (multiplexed ? channels : 1);
  return block;
}

/// Latencies count samples from 1, through all epochs. An epoch takes the label of the event at its time 0.
void read_set_events(const matvar_t* events, const Path& file, Recording& recording) {
  if (field_of(events, "latency") == nullptr) return;
  for (size_t index = 0; index < element_count(events); ++index) {
    const auto latency = number_of(field_of(events, "latency", index), file);
    if (!latency || !(std::abs(*latency - 1) < static_cast<double>(recording.samples()))) continue;
    const double sample = std::max(*latency - 1, 0.0);
    const std::string label = text_of(field_of(events, "type", index), file);
    if (recording.kind == RecordingKind::continuous) {
      const double length = number_of(field_of(events, "duration", index), file).value_or(0);
      recording.events.push_back(
          {.onset = sample / recording.rate, .duration = length / recording.rate, .label = label});
      continue;
    }
    Stretch& epoch = recording.stretches[static_cast<Index>(sample) / recording.stretches[0].count];
    if (epoch.label.empty() &&
        std::abs(sample - static_cast<double>(epoch.first) + epoch.onset * recording.rate) <= 1)
      epoch.label = label;
  }
}

}  // namespace

RecordingFile open_eeglab(const Path& file) {
  constexpr Index most_trials = 1'000'000;
  const std::scoped_lock lock(hdf5::library_mutex);
  DataSet set(file);
  RecordingFile recording;
  read_channels(set, file, recording);
  recording.rate = checked_rate(number_of(set["srate"], file).value_or(0), file);
  const Index trials = set["trials"] == nullptr ? 1 : set.count("trials", most_trials);
  const Index length = set.count("pnts", most_samples / trials);
  SampleBlocks blocks(std::vector(recording.channels.size(), 1e-6));
  blocks.add(find_samples(set, trials * length, file, recording));
  recording.fill = std::move(blocks);

  // One trial that starts before time 0 is an average.
  const double start = number_of(set["xmin"], file).value_or(0);
  if (trials > 1 || start < 0) recording.kind = trials > 1 ? RecordingKind::epochs : RecordingKind::averages;
  for (Index trial = 0; trial < trials; ++trial)
    recording.stretches.push_back({.first = trial * length,
                                   .count = length,
                                   .onset = recording.kind == RecordingKind::continuous ? 0 : start});
  read_set_events(set["event"], file, recording);
  return recording;
}

}  // namespace candle
