#include "candle/formats/gifti.hpp"

#include <yaml-cpp/binary.h>
#include <zlib.h>

#include <cmath>
#include <map>
#include <pugixml.hpp>

#include "byte_reader.hpp"
#include "candle/core/files.hpp"
#include "candle/core/matrix.hpp"
#include "candle/core/text.hpp"
#include "mesh_from_arrays.hpp"

namespace candle {
namespace {

constexpr long long most_values = 100'000'000;

std::string inflated(std::vector<unsigned char> packed, size_t size) {
  std::string bytes(size, '\0');
  z_stream stream{};
  stream.next_in = packed.data();
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = size;
  constexpr int zlib_or_gzip = MAX_WBITS + 32;
  const bool whole =
      inflateInit2(&stream, zlib_or_gzip) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  bytes.resize(whole ? stream.total_out : 0);
  inflateEnd(&stream);
  return bytes;
}

template <class T>
std::vector<double> binary_values(const pugi::xml_node& array, Index count, const Path& file) {
  const auto decoded = YAML::DecodeBase64(array.child("Data").text().get());
  const bool packed = std::string_view(array.attribute("Encoding").value()) == "GZipBase64Binary";
  const std::string bytes =
      packed ? inflated(decoded, count * sizeof(T)) : std::string(decoded.begin(), decoded.end());
  const bool big = std::string_view(array.attribute("Endian").value()).ends_with("BigEndian");
  const auto values =
      ByteReader(bytes, file, big ? std::endian::big : std::endian::little).read_array<T>(count);
  return {values.begin(), values.end()};
}

/// The values, row by row, of the first array of that intent, or of any if it is null.
std::vector<double> read_array(const pugi::xml_document& document, const char* intent, const Path& file) {
  const auto root = document.child("GIFTI");
  const auto array = intent != nullptr ? root.find_child_by_attribute("DataArray", "Intent", intent)
                                       : root.child("DataArray");
  if (!array) throw InputError(file, "has no {} array", intent != nullptr ? intent : "data");
  const long long rows = array.attribute("Dim0").as_int();
  const long long columns = array.attribute("Dim1").as_int(1);
  if (rows < 1 || columns < 1 || rows * columns > most_values)
    throw InputError(file, "claims an array of {} x {} values; the limit is {}", rows, columns, most_values);

  const std::string_view encoding = array.attribute("Encoding").value();
  const std::string_view type = array.attribute("DataType").value();
  std::vector<double> values;
  if (encoding == "ASCII")
    for (const auto word : words(array.child("Data").text().get()))
      values.push_back(parse_number(word).value_or(NAN));
  else if (!encoding.ends_with("Base64Binary"))
    throw InputError(file, "has the encoding '{}', which cannot be read", encoding);
  else if (type == "NIFTI_TYPE_FLOAT32")
    values = binary_values<float>(array, rows * columns, file);
  else if (type == "NIFTI_TYPE_UINT8")
    values = binary_values<std::uint8_t>(array, rows * columns, file);
  else if (type == "NIFTI_TYPE_FLOAT64")
    values = binary_values<double>(array, rows * columns, file);
  else if (type == "NIFTI_TYPE_INT32" || type == "NIFTI_TYPE_UINT32")
    values = binary_values<int>(array, rows * columns, file);
  else
    throw InputError(file, "has values of type '{}', which cannot be read", type);
  if (std::ssize(values) != rows * columns) throw InputError(file, "is cut short or damaged");

  if (std::string_view(array.attribute("ArrayIndexingOrder").value()) == "ColumnMajorOrder")
    Eigen::MatrixXd::Map(values.data(), columns, rows) =
        Eigen::MatrixXd::Map(values.data(), rows, columns).transpose().eval();
  return values;
}

pugi::xml_document parse(const Path& file) {
  const std::string bytes = read_bytes(file);
  pugi::xml_document document;
  if (const auto result = document.load_buffer(bytes.data(), bytes.size()); !result)
    throw InputError(file, "is not a GIfTI file: {}", result.description());
  return document;
}

}  // namespace

Mesh read_gifti_surface(const Path& file) {
  const auto document = parse(file);
  return mesh_from_arrays(read_array(document, "NIFTI_INTENT_POINTSET", file), millimetre,
                          read_array(document, "NIFTI_INTENT_TRIANGLE", file), file);
}

std::vector<double> read_gifti_values(const Path& file) { return read_array(parse(file), nullptr, file); }

Atlas read_gifti_labels(const Path& file) {
  const auto document = parse(file);
  Atlas atlas;
  std::map<double, int> region_of_key;
  for (const auto& label : document.child("GIFTI").child("LabelTable").children("Label")) {
    region_of_key.try_emplace(label.attribute("Key").as_double(label.attribute("Index").as_double()),
                              atlas.names.size());
    atlas.names.emplace_back(trimmed(label.text().get()));
  }
  if (atlas.names.empty()) throw InputError(file, "has no label table");
  for (const double key : read_array(document, nullptr, file))
    atlas.vertex_region.push_back(std::isfinite(key) && region_of_key.contains(key) ? region_of_key[key]
                                                                                    : no_region);
  return atlas;
}

}  // namespace candle
