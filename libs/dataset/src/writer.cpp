#include "candle/dataset/writer.hpp"

#include <mpi.h>

#include "storage.hpp"

namespace candle {
namespace {

HighFive::File* open_in_parallel(const Path& file) {
  H5dont_atexit();
  HighFive::FileAccessProps access;
  access.add(HighFive::MPIOFileAccess(MPI_COMM_WORLD, MPI_INFO_NULL));
  return new HighFive::File(file.string(), HighFive::File::ReadWrite, access);
}

}  // namespace

void restore_length(const Path& folder) {
  namespace fs = std::filesystem;
  const Path path = dataset_file(folder);
  const std::uintmax_t size = fs::file_size(path);
  const std::uintmax_t whole = hdf5::whole_size(path);
  if (size >= whole) return;
  std::error_code failure;
  fs::resize_file(path, whole, failure);
  if (failure) return;
  bool has_catalogue = false;
  try {
    hdf5::read_file(path, dataset_format(), [&](const HighFive::File& file) {
      has_catalogue = size >= H5Dget_offset(file.getDataSet("heads/leadfield").getId()) &&
                      static_cast<double>(whole) < 2 * dataset_bytes(read_catalogue(file)) + 1e7;
    });
  } catch (const InputError&) {
    has_catalogue = false;
  }
  if (!has_catalogue) fs::resize_file(path, size);
}

DatasetWriter::DatasetWriter(const Path& folder, const World& world)
    : world_(world), path_(dataset_file(folder)), file_(open_in_parallel(path_)) {
  const int complete = 0;
  if (world_.is_root()) write_row("complete", 0, &complete);
}

template <class T>
void DatasetWriter::write_row(const char* name, int row, const T* values) const {
  try {
    auto selection = row_of(*file_, name, row);
    if constexpr (std::is_same_v<T, char>)
      selection.write_raw(values, selection.getDataType());
    else
      selection.write_raw(values);
  } catch (const HighFive::Exception& error) {
    throw std::runtime_error(
        fmt::format("{}: cannot be written; is the disk full? {}", path_.string(), error.what()));
  }
}

void DatasetWriter::write(int index, const HeadRecord& record) const {
  const int skipped = record.skipped ? 1 : 0;
  std::string note = record.note;
  note.resize(note_bytes);
  const std::uint64_t seal = seal_of(record.checksum());
  write_row("heads/leadfield", index, record.lead_field.data());
  if (record.wrong_gains.size() > 0) write_row("heads/wrong_gain", index, record.wrong_gains.data());
  write_row("heads/area", index, record.area.data());
  write_row("heads/position", index, as_columns(record.position).data());
  write_row("heads/electrodes", index, as_columns(record.electrodes).data());
  write_row("heads/skipped", index, &skipped);
  write_row("heads/note", index, note.data());
  write_row("heads/seal", index, &seal);
}

void DatasetWriter::write(int index, const SimulationRecord& record) const {
  const std::uint64_t seal = seal_of(record.checksum());
  write_row("simulations/activity", index, record.values.data());
  write_row("simulations/scale", index, record.scale.data());
  write_row("simulations/seal", index, &seal);
}

void DatasetWriter::close_as_complete() {
  file_->flush();
  MPI_Barrier(MPI_COMM_WORLD);
  const int complete = 1;
  if (world_.is_root()) write_row("complete", 0, &complete);
  file_->flush();
  delete std::exchange(file_, nullptr);
}

}  // namespace candle
