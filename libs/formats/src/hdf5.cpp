#include "candle/formats/hdf5.hpp"

#include "candle/core/files.hpp"
#include "candle/formats/hdf5_lock.hpp"
#include "mesh_from_arrays.hpp"

namespace candle::hdf5 {
namespace {

/// Our files appear whole or not at all, so HDF5's locks add nothing, and many cluster file systems refuse
/// them.
HighFive::FileAccessProps without_locking() {
  struct NoLocking {
    static void apply(hid_t list) { H5Pset_file_locking(list, false, true); }
  };
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // errors reach the user as exceptions
  HighFive::FileAccessProps access;
  access.add(NoLocking());
  return access;
}

template <class T>
std::vector<T> read_triples(const HighFive::File& file, const std::string& name) {
  const auto dataset = file.getDataSet(name);
  std::vector<T> values(dataset.getElementCount());
  if (!values.empty()) dataset.read_raw(values.data());
  return values;
}

}  // namespace

void write_file(const Path& file, const Format& format, const std::string& units,
                const std::string& configuration, const std::function<void(HighFive::File&)>& write) {
  write_atomically(file, [&](const Path& temporary) {
    const std::scoped_lock lock(library_mutex);
    try {
      HighFive::File output(temporary.string(), HighFive::File::Excl, without_locking());
      output.createAttribute("format", format.name);
      output.createAttribute("format_version", format.version);
      output.createAttribute("program_version", std::string(CANDLE_VERSION));
      output.createAttribute("units", units);
      output.createAttribute("configuration", configuration);
      write(output);
      output.flush();
    } catch (const HighFive::Exception& error) {
      throw std::runtime_error(file.string() + ": cannot be written: " + error.what());
    }
  });
}

void read_file(const Path& file, const Format& format,
               const std::function<void(const HighFive::File&)>& read) {
  require_file(file);
  const std::scoped_lock lock(library_mutex);
  try {
    const HighFive::File input(file.string(), HighFive::File::ReadOnly, without_locking());
    if (!input.hasAttribute("format") || input.getAttribute("format").read<std::string>() != format.name)
      throw InputError(file, "is not a {} file", format.name);
    if (const int version = input.getAttribute("format_version").read<int>(); version > format.version)
      throw InputError(file, "has format version {}, but this program reads up to {}; upgrade it", version,
                       format.version);
    read(input);
  } catch (const HighFive::Exception& error) {
    throw InputError(file, "is not a sound {} file: {}", format.name, error.what());
  }
}

HighFive::DataSet create(HighFive::File& file, const std::string& name, const std::vector<Index>& shape,
                         const HighFive::DataType& type, const std::string& units) {
  struct Unfilled {
    static void apply(hid_t list) { H5Pset_fill_time(list, H5D_FILL_TIME_NEVER); }
  };
  HighFive::DataSetCreateProps creation;
  creation.add(HighFive::AllocationTime(H5D_ALLOC_TIME_EARLY));
  creation.add(Unfilled());
  auto dataset = file.createDataSet(
      name, HighFive::DataSpace(std::vector<size_t>(shape.begin(), shape.end())), type, creation);
  if (!units.empty()) dataset.createAttribute("units", units);
  return dataset;
}

void write(HighFive::File& file, const std::string& name, const Matrix& values, const std::string& units) {
  write(file, name, values.data(), {values.rows(), values.cols()}, units);
}

void write(HighFive::File& file, const std::string& name, const Points& points) {
  write(file, name, as_columns(points).data(), {std::ssize(points), 3}, "m");
}

void write(HighFive::File& file, const std::string& name, const Mesh& mesh) {
  write(file, name + "/vertices", mesh.vertices);
  write(file, name + "/triangles", mesh.triangles.front().data(), {std::ssize(mesh.triangles), 3});
}

void write(HighFive::File& file, const std::string& name, const Names& names) {
  file.createDataSet(name, names);
}

void write(HighFive::File& file, const std::string& name, const std::vector<int>& values) {
  write(file, name, values.data(), {std::ssize(values)});
}

Matrix read_matrix(const HighFive::File& file, const std::string& name) {
  const auto dataset = file.getDataSet(name);
  const auto shape = dataset.getDimensions();
  if (shape.empty() || shape.size() > 2) throw HighFive::DataSpaceException(name + " is no matrix");
  Matrix values(shape[0], shape.size() == 2 ? shape[1] : 1);
  if (values.size() > 0) dataset.read_raw(values.data());
  return values;
}

Points read_points(const HighFive::File& file, const std::string& name) {
  const auto values = read_triples<double>(file, name);
  Points points;
  for (size_t i = 0; i + 2 < values.size(); i += 3) points.emplace_back(&values[i]);
  return points;
}

Mesh read_mesh(const HighFive::File& file, const std::string& name) {
  return mesh_from_arrays(read_triples<double>(file, name + "/vertices"), 1,
                          read_triples<int>(file, name + "/triangles"), file.getName());
}

}  // namespace candle::hdf5
