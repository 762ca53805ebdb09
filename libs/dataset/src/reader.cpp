#include "candle/dataset/reader.hpp"

#include <atomic>

#include "candle/core/files.hpp"
#include "candle/formats/hdf5_lock.hpp"
#include "storage.hpp"

namespace candle {
namespace {

struct DamagedRecord : InputError {
  DamagedRecord(const Path& file, const char* kind, int index)
      : InputError(file,
                   "is damaged: {} {} does not match its checksum; run simgen again into the same folder",
                   kind, index) {}
};

/// Each record is compared with its seal when it is first read.
struct OpenFile : HighFive::File {
  OpenFile(const HighFive::File& file, const Catalogue& catalogue)
      : HighFive::File(file),
        head_is_checked(catalogue.heads.size()),
        simulation_is_checked(catalogue.simulations.size()) {}

  mutable std::vector<std::atomic<bool>> head_is_checked;
  mutable std::vector<std::atomic<bool>> simulation_is_checked;
};

const OpenFile& opened(const HighFive::File& file) { return static_cast<const OpenFile&>(file); }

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

DatasetReader::DatasetReader(const Path& folder)
    : path_(folder.extension() == ".h5" ? folder : dataset_file(folder)) {
  hdf5::read_file(path_, dataset_format(), [&](const HighFive::File& file) {
    catalogue_ = read_catalogue(file);
    file_ = std::make_shared<const OpenFile>(file, catalogue_);
  });
}

template <class T>
void DatasetReader::read_row(const char* name, int row, T* values, Index count) const {
  const std::scoped_lock lock(hdf5::library_mutex);
  const auto selection = row_of(*file_, name, row);
  if (std::cmp_not_equal(selection.getMemSpace().getElementCount(), count))
    throw InputError(path_, "is damaged: {} has the wrong shape", name);
  selection.read_raw(values);
}

std::uint64_t DatasetReader::seal(const char* name, int index) const {
  std::uint64_t value = 0;
  read_row(name, index, &value, 1);
  return value;
}

bool DatasetReader::is_complete() const { return seal("complete", 0) == 1; }

bool DatasetReader::is_skipped(int head) const {
  return seal("heads/skipped", head) == 1 && this->head(head).skipped;  // reading it checks the flag
}

std::string DatasetReader::identity() const {
  const std::scoped_lock lock(hdf5::library_mutex);
  std::uint32_t sum = 0;
  for (const char* name : {"heads/seal", "heads/split", "simulations/seal", "simulations/split"}) {
    const auto values = hdf5::read<std::vector<std::uint64_t>>(*file_, name);
    sum = checksum(std::as_bytes(std::span(values)), sum);
  }
  return fmt::format("{:08x}", sum);
}

HeadRecord DatasetReader::head(int index) const {
  const Index channels = std::ssize(catalogue_.channels);
  const Index regions = std::ssize(catalogue_.regions);
  HeadRecord record{.lead_field = Matrix(channels, regions),
                    .area = Vector(regions),
                    .position = Points(regions),
                    .electrodes = Points(channels),
                    .skipped = seal("heads/skipped", index) == 1,
                    .note = std::string(note_bytes, '\0')};
  read_row("heads/leadfield", index, record.lead_field.data(), channels * regions);
  read_row("heads/area", index, record.area.data(), regions);
  read_row("heads/position", index, record.position.front().data(), 3 * regions);
  read_row("heads/electrodes", index, record.electrodes.front().data(), 3 * channels);
  if (std::atomic<bool>& is_checked = opened(*file_).head_is_checked.at(index); !is_checked) {
    record.wrong_gains.resize(std::ssize(stored_mistakes(catalogue_.config)) * channels, regions);
    if (record.wrong_gains.size() > 0)
      read_row("heads/wrong_gain", index, record.wrong_gains.data(), record.wrong_gains.size());
    if (seal("heads/seal", index) != seal_of(record.checksum())) throw DamagedRecord(path_, "head", index);
    record.wrong_gains = Matrix();
    is_checked = true;
  }
  const std::scoped_lock lock(hdf5::library_mutex);
  const auto note = row_of(*file_, "heads/note", index);
  if (note.getDataType().getSize() == note_bytes) note.read_raw(record.note.data(), note.getDataType());
  record.note = std::string(trimmed(record.note));
  return record;
}

Matrix DatasetReader::wrong_gain(int head, Mistake mistake) const {
  if (!opened(*file_).head_is_checked.at(head)) std::ignore = this->head(head);
  const auto stored = stored_mistakes(catalogue_.config);
  const auto place = static_cast<size_t>(std::ranges::find(stored, mistake) - stored.begin());
  Matrix gain(catalogue_.channels.size(), catalogue_.regions.size());
  const std::scoped_lock lock(hdf5::library_mutex);
  file_->getDataSet("heads/wrong_gain")
      .select({static_cast<size_t>(head), place, 0, 0},
              {1, 1, catalogue_.channels.size(), catalogue_.regions.size()})
      .read_raw(gain.data());
  return gain;
}

SimulationRecord DatasetReader::simulation(int index, Index first, Index count) const {
  const size_t regions = catalogue_.regions.size();
  const auto read = [&](Index from, Index samples) {
    SimulationRecord record;
    record.values.resize(samples, static_cast<Index>(regions));
    record.scale.resize(record.values.cols());
    read_row("simulations/scale", index, record.scale.data(), record.scale.size());
    const std::scoped_lock lock(hdf5::library_mutex);
    file_->getDataSet("simulations/activity")
        .select({static_cast<size_t>(index), static_cast<size_t>(from), 0},
                {1, static_cast<size_t>(samples), regions})
        .read_raw(record.values.data());
    return record;
  };
  if (std::atomic<bool>& is_checked = opened(*file_).simulation_is_checked.at(index); !is_checked) {
    if (seal("simulations/seal", index) != seal_of(read(0, catalogue_.samples).checksum()))
      throw DamagedRecord(path_, "simulation", index);
    is_checked = true;
  }
  return read(first, count);
}

bool DatasetReader::head_is_sound(int index) const {
  return seal("heads/seal", index) != 0 && is_sound([&] { return head(index); });
}

bool DatasetReader::simulation_is_sound(int index) const {
  return seal("simulations/seal", index) != 0 && is_sound([&] { return simulation(index, 0, 1); });
}

}  // namespace candle
