#include "candle/dataset/reader.hpp"

#include <atomic>

#include "candle/core/files.hpp"
#include "record_array.hpp"

namespace candle {
namespace {

struct DamagedRecord : InputError {
  DamagedRecord(const Path& file, const char* kind, int index)
      : InputError(file,
                   "is damaged: {} {} does not match its checksum; run simgen again into the same folder",
                   kind, index) {}
};

template <class Read>
bool is_sound(const Read& read) {
  try {
    read();
    return true;
  } catch (const DamagedRecord&) {
    return false;
  }
}

}  // namespace

struct DatasetReader::Records {
  Records(HighFive::File opened, const Path& path, const Catalogue& catalogue)
      : file(std::move(opened)),
        bytes(DataFile::open(path)),
        mistakes(stored_mistakes(catalogue.config)),
        heads(std::ssize(catalogue.heads)),
        simulations(std::ssize(catalogue.simulations)),
        channels(std::ssize(catalogue.channels)),
        regions(std::ssize(catalogue.regions)),
        samples(catalogue.samples) {}

  HighFive::File file;
  std::shared_ptr<const DataFile> bytes;
  std::vector<Mistake> mistakes;
  Index heads, simulations, channels, regions, samples;

  RecordArray<int> complete{file, *bytes, "complete", 1, 1};
  RecordArray<std::uint64_t> head_seal{file, *bytes, "heads/seal", heads, 1};
  RecordArray<int> skipped{file, *bytes, "heads/skipped", heads, 1};
  RecordArray<char> note{file, *bytes, "heads/note", heads, note_bytes};
  RecordArray<float> lead_field{file, *bytes, "heads/leadfield", heads, (channels * regions)};
  RecordArray<float> wrong_gain{file, *bytes, "heads/wrong_gain", heads,
                                (std::ssize(mistakes) * channels * regions)};
  RecordArray<float> area{file, *bytes, "heads/area", heads, regions};
  RecordArray<double> position{file, *bytes, "heads/position", heads, 3 * regions};
  RecordArray<double> electrodes{file, *bytes, "heads/electrodes", heads, 3 * channels};
  RecordArray<std::uint64_t> simulation_seal{file, *bytes, "simulations/seal", simulations, 1};
  RecordArray<float> scale{file, *bytes, "simulations/scale", simulations, regions};
  RecordArray<std::int16_t> activity{file, *bytes, "simulations/activity", simulations, (samples * regions)};

  /// Each record is compared with its seal when it is first read.
  mutable std::vector<std::atomic<bool>> head_is_checked = std::vector<std::atomic<bool>>(heads);
  mutable std::vector<std::atomic<bool>> simulation_is_checked = std::vector<std::atomic<bool>>(simulations);
};

DatasetReader::DatasetReader(const Path& folder)
    : path_(folder.extension() == ".h5" ? folder : dataset_file(folder)) {
  hdf5::read_file(path_, dataset_format(), [&](const HighFive::File& file) {
    catalogue_ = read_catalogue(file);
    records_ = std::make_shared<const Records>(file, path_, catalogue_);
  });
}

bool DatasetReader::is_complete() const { return records_->complete[0] == 1; }

bool DatasetReader::is_skipped(int head) const {
  return records_->skipped[head] == 1 && this->head(head).skipped;  // reading it checks the flag
}

std::string DatasetReader::identity() const {
  const std::scoped_lock lock(hdf5::library_mutex);
  std::uint32_t sum = 0;
  for (const char* name : {"heads/seal", "heads/split", "simulations/seal", "simulations/split"}) {
    const auto values = hdf5::read<std::vector<std::uint64_t>>(records_->file, name);
    sum = checksum(std::as_bytes(std::span(values)), sum);
  }
  return fmt::format("{:08x}", sum);
}

HeadRecord DatasetReader::head(int index) const {
  const Records& stored = *records_;
  std::atomic<bool>& is_checked = stored.head_is_checked.at(index);
  HeadRecord record{.lead_field = Matrix(stored.channels, stored.regions),
                    .area = Vector(stored.regions),
                    .position = Points(stored.regions),
                    .electrodes = Points(stored.channels),
                    .skipped = stored.skipped[index] == 1,
                    .note = std::string(note_bytes, '\0')};
  stored.lead_field.read(index, record.lead_field.data());
  stored.area.read(index, record.area.data());
  stored.position.read(index, record.position.front().data());
  stored.electrodes.read(index, record.electrodes.front().data());
  if (!is_checked) {
    record.wrong_gains.resize(std::ssize(stored.mistakes) * stored.channels, stored.regions);
    stored.wrong_gain.read(index, record.wrong_gains.data());
    if (stored.head_seal[index] != seal_of(record.checksum())) throw DamagedRecord(path_, "head", index);
    record.wrong_gains = Matrix();
    is_checked = true;
  }
  stored.note.read(index, record.note.data());
  record.note = std::string(trimmed(record.note));
  return record;
}

Matrix DatasetReader::wrong_gain(int head, Mistake mistake) const {
  const Records& stored = *records_;
  if (!stored.head_is_checked.at(head)) std::ignore = this->head(head);
  const auto found = std::ranges::find(stored.mistakes, mistake);
  if (found == stored.mistakes.end()) throw std::logic_error("the data set has no such wrong lead field");
  Matrix gain(stored.channels, stored.regions);
  stored.wrong_gain.read(head, gain.data(), (found - stored.mistakes.begin()) * gain.size(), gain.size());
  return gain;
}

SimulationRecord DatasetReader::simulation(int index, Index first, Index count) const {
  const Records& stored = *records_;
  if (first < 0 || first + count > stored.samples)
    throw std::logic_error("the simulation has no such samples");
  const auto read = [&](Index from, Index samples) {
    SimulationRecord record;
    record.values.resize(samples, stored.regions);
    record.scale.resize(stored.regions);
    stored.scale.read(index, record.scale.data());
    stored.activity.read(index, record.values.data(), from * stored.regions, record.values.size());
    return record;
  };
  if (std::atomic<bool>& is_checked = stored.simulation_is_checked.at(index); !is_checked) {
    if (stored.simulation_seal[index] != seal_of(read(0, stored.samples).checksum()))
      throw DamagedRecord(path_, "simulation", index);
    is_checked = true;
  }
  return read(first, count);
}

bool DatasetReader::head_is_sound(int index) const {
  return records_->head_seal[index] != 0 && is_sound([&] { return head(index); });
}

bool DatasetReader::simulation_is_sound(int index) const {
  return records_->simulation_seal[index] != 0 && is_sound([&] { return simulation(index, 0, 1); });
}

}  // namespace candle
