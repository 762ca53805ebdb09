#pragma once

#include <functional>
#include <string>

// GCC 16 takes a base class that is already made for uninitialised.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <highfive/highfive.hpp>
#pragma GCC diagnostic pop

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"
#include "candle/core/text.hpp"
#include "candle/geometry/mesh.hpp"

namespace candle::hdf5 {

/// One kind of our HDF5 files, and the newest version of its layout.
struct Format {
  std::string name;
  int version;
};

/// Writes a whole file or none. It carries its format, a summary of its units and its configuration.
void write_file(const Path& file, const Format& format, const std::string& units,
                const std::string& configuration, const std::function<void(HighFive::File&)>& write);

/// Opens a file of the given format. Whatever goes wrong in HDF5, here or in `read`, is an InputError.
void read_file(const Path& file, const Format& format,
               const std::function<void(const HighFive::File&)>& read);

/// Empty unless the file is a sound one of that format.
std::string configuration_of(const Path& file, const Format& format);

/// The size that an HDF5 file says it has; 0 for any other file.
std::uintmax_t whole_size(const Path& file);

/// A data set to be written piece by piece, with a `units` attribute unless `units` is empty. Its space is
/// claimed at once, and not filled.
HighFive::DataSet create(HighFive::File& file, const std::string& name, const std::vector<Index>& shape,
                         const HighFive::DataType& type, const std::string& units = "");

/// A whole array, with a checksum that HDF5 tests whenever anyone reads it, and renews when anyone edits it.
void write(HighFive::File& file, const std::string& name, const void* values, const std::vector<Index>& shape,
           const HighFive::DataType& type, const std::string& units);

template <class T>
void write(HighFive::File& file, const std::string& name, const T* values, const std::vector<Index>& shape,
           const std::string& units = "") {
  write(file, name, values, shape, HighFive::create_datatype<T>(), units);
}

void write(HighFive::File& file, const std::string& name, const Matrix& values,
           const std::string& units = "");
void write(HighFive::File& file, const std::string& name, const Points& points);
void write(HighFive::File& file, const std::string& name, const Mesh& mesh);
void write(HighFive::File& file, const std::string& name, const Names& names);
void write(HighFive::File& file, const std::string& name, const std::vector<int>& values);

Matrix read_matrix(const HighFive::File& file, const std::string& name);
Points read_points(const HighFive::File& file, const std::string& name);
Mesh read_mesh(const HighFive::File& file, const std::string& name);

template <class T>
T read(const HighFive::File& file, const std::string& name) {
  return file.getDataSet(name).read<T>();
}

}  // namespace candle::hdf5
