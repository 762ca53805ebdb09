#include "candle/dataset/reader.hpp"

#include "candle/core/files.hpp"
#include "candle/formats/hdf5_lock.hpp"
#include "storage.hpp"

namespace candle {

DatasetReader::DatasetReader(const Path& folder)
    : path_(folder.extension() == ".h5" ? folder : dataset_file(folder)) {
  hdf5::read_file(path_, dataset_format(), [&](const HighFive::File& file) {
    file_ = std::make_shared<const HighFive::File>(file);
    catalogue_ = read_catalogue(file);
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

bool DatasetReader::is_skipped(int head) const { return seal("heads/skipped", head) == 1; }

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
                    .skipped = is_skipped(index),
                    .note = std::string(note_bytes, '\0')};
  read_row("heads/leadfield", index, record.lead_field.data(), channels * regions);
  read_row("heads/area", index, record.area.data(), regions);
  read_row("heads/position", index, record.position.front().data(), 3 * regions);
  read_row("heads/electrodes", index, record.electrodes.front().data(), 3 * channels);
  const std::scoped_lock lock(hdf5::library_mutex);
  const auto note = row_of(*file_, "heads/note", index);
  if (note.getDataType().getSize() == note_bytes) note.read_raw(record.note.data(), note.getDataType());
  record.note = std::string(trimmed(record.note));
  return record;
}

Matrix DatasetReader::wrong_gain(int head, Mistake mistake) const {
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
  SimulationRecord record;
  record.values.resize(count, static_cast<Index>(regions));
  record.scale.resize(record.values.cols());
  read_row("simulations/scale", index, record.scale.data(), record.scale.size());
  const std::scoped_lock lock(hdf5::library_mutex);
  file_->getDataSet("simulations/activity")
      .select({static_cast<size_t>(index), static_cast<size_t>(first), 0},
              {1, static_cast<size_t>(count), regions})
      .read_raw(record.values.data());
  return record;
}

bool DatasetReader::head_is_sound(int index) const {
  const std::uint64_t stored = seal("heads/seal", index);
  if (stored == 0) return false;
  HeadRecord record = head(index);
  record.wrong_gains.resize(std::ssize(stored_mistakes(catalogue_.config)) * record.lead_field.rows(),
                            record.lead_field.cols());
  if (record.wrong_gains.size() > 0)
    read_row("heads/wrong_gain", index, record.wrong_gains.data(), record.wrong_gains.size());
  return stored == seal_of(record.checksum());
}

bool DatasetReader::simulation_is_sound(int index) const {
  const std::uint64_t stored = seal("simulations/seal", index);
  return stored != 0 && stored == seal_of(simulation(index, 0, catalogue_.samples).checksum());
}

}  // namespace candle
