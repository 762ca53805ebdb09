#include "candle/formats/hdf5.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "candle/formats/hdf5_lock.hpp"
#include "hdf5_damage.hpp"
#include "mesh_from_arrays.hpp"

namespace candle::hdf5 {
namespace {

/// Our files appear whole or not at all, so HDF5's locks add nothing, and many cluster file systems refuse
/// them.
HighFive::FileAccessProps without_locking() {
  struct NoLocking {
    static void apply(hid_t list) { H5Pset_file_locking(list, false, true); }
  };
  H5dont_atexit();  // it would crash on a file that a full disk kept it from closing
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // errors reach the user as exceptions
  HighFive::FileAccessProps access;
  access.add(NoLocking());
  return access;
}

HighFive::File create_file(const Path& file) {
  struct Unbuffered {
    // What HDF5 holds back it writes when a data set is closed, where a failure would go unheard.
    static void apply(hid_t list) {
      H5Pset_sieve_buf_size(list, 0);
      H5Pset_cache(list, 0, 0, 0, 1);
    }
  };
  HighFive::FileAccessProps access = without_locking();
  access.add(Unbuffered());
  access.add(HighFive::MetadataBlockSize(1 << 15));  // all at the start, so that it outlives a lost end
  // The structure has checksums since HDF5 1.8, and the index of chunks since 1.10. But the superblock of
  // 1.10 marks a file as open, and one whose writer was killed then opens no more.
  access.add(HighFive::FileVersionBounds(H5F_LIBVER_V18, H5F_LIBVER_V110));
  HighFive::File created(file.string(), HighFive::File::Excl, access);
  H5Fset_libver_bounds(created.getId(), H5F_LIBVER_V110, H5F_LIBVER_V110);
  return created;
}

HighFive::DataSet create_with(const HighFive::DataSetCreateProps& creation, HighFive::File& file,
                              const std::string& name, const std::vector<Index>& shape,
                              const HighFive::DataType& type, const std::string& units) {
  auto dataset = file.createDataSet(
      name, HighFive::DataSpace(std::vector<size_t>(shape.begin(), shape.end())), type, creation);
  if (!units.empty()) dataset.createAttribute("units", units);
  return dataset;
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
      HighFive::File output = create_file(temporary);
      output.createAttribute("format", format.name);
      output.createAttribute("format_version", format.version);
      output.createAttribute("program_version", std::string(CANDLE_VERSION));
      output.createAttribute("units", units);
      output.createAttribute("configuration", configuration);
      write(output);
      add_text_checksums(output);
      output.flush();
    } catch (const HighFive::Exception& error) {
      throw std::runtime_error(file.string() + ": cannot be written; is the disk full? " + error.what());
    }
  });
}

void read_file(const Path& file, const Format& format,
               const std::function<void(const HighFive::File&)>& read) {
  require_file(file);
  require_safe_to_open(file);
  const std::scoped_lock lock(library_mutex);
  try {
    const HighFive::File input(file.string(), HighFive::File::ReadOnly, without_locking());
    if (!input.hasAttribute("format") || input.getAttribute("format").read<std::string>() != format.name)
      throw InputError(file, "is not a {} file", format.name);
    if (const int version = input.getAttribute("format_version").read<int>(); version > format.version)
      throw InputError(file, "has format version {}, but this program reads up to {}; upgrade it", version,
                       format.version);
    if (!text_checksums_hold(input))
      throw InputError(file, "is damaged: its attributes do not match their checksums");
    read(input);
  } catch (const HighFive::Exception& error) {
    throw InputError(file, "is damaged, or is not a {} file: {}", format.name, error.what());
  }
}

std::string configuration_of(const Path& file, const Format& format) {
  std::string configuration;
  try {
    read_file(file, format,
              [&](const HighFive::File& input) { input.getAttribute("configuration").read(configuration); });
  } catch (const InputError&) {
    return "";
  }
  return configuration;
}

HighFive::DataSet create(HighFive::File& file, const std::string& name, const std::vector<Index>& shape,
                         const HighFive::DataType& type, const std::string& units) {
  struct Unfilled {
    static void apply(hid_t list) { H5Pset_fill_time(list, H5D_FILL_TIME_NEVER); }
  };
  HighFive::DataSetCreateProps creation;
  creation.add(HighFive::AllocationTime(H5D_ALLOC_TIME_EARLY));
  creation.add(Unfilled());
  return create_with(creation, file, name, shape, type, units);
}

void write(HighFive::File& file, const std::string& name, const void* values, const std::vector<Index>& shape,
           const HighFive::DataType& type, const std::string& units) {
  struct Checksummed {
    static void apply(hid_t list) { H5Pset_fletcher32(list); }
  };
  const bool is_empty = std::ranges::contains(shape, 0);
  HighFive::DataSetCreateProps creation;
  if (!is_empty) {
    creation.add(HighFive::Chunking(std::vector<hsize_t>(shape.begin(), shape.end())));
    creation.add(Checksummed());
  }
  auto dataset = create_with(creation, file, name, shape, type, units);
  if (!is_empty) dataset.write_raw(static_cast<const char*>(values), type);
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
  // Strings of varying length would lie in a heap, which has no checksum.
  size_t width = 1;
  for (const std::string& text : names) width = std::max(width, text.size() + 1);
  std::string padded;
  for (const std::string& text : names) padded.append(text).append(width - text.size(), '\0');
  write(file, name, padded.data(), {std::ssize(names)},
        HighFive::FixedLengthStringType(width, HighFive::StringPadding::NullTerminated,
                                        HighFive::CharacterSet::Utf8),
        "");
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
