#include <yaml-cpp/binary.h>
#include <zlib.h>

#include <pugixml.hpp>
#include <set>

#include "candle/formats/source_writers.hpp"

namespace candle {
namespace {

void add_metadata(pugi::xml_node parent, const std::vector<std::pair<const char*, std::string>>& entries) {
  auto metadata = parent.append_child("MetaData");
  for (const auto& [name, value] : entries) {
    auto entry = metadata.append_child("MD");
    entry.append_child("Name").text() = name;
    entry.append_child("Value").text() = value.c_str();
  }
}

class Gifti {
 public:
  Gifti(bool is_left, size_t arrays)
      : structure_(is_left ? "CortexLeft" : "CortexRight"), root_(document_.append_child("GIFTI")) {
    root_.append_attribute("Version") = "1.0";
    root_.append_attribute("NumberOfDataArrays") = arrays;
    add_metadata(root_, {{"AnatomicalStructurePrimary", structure_}});
    root_.append_child("LabelTable");
  }

  [[nodiscard]] pugi::xml_node label_table() const { return root_.child("LabelTable"); }

  template <class T>
  pugi::xml_node add(const char* intent, std::span<const T> values, size_t columns,
                     std::vector<std::pair<const char*, std::string>> metadata) {
    auto array = root_.append_child("DataArray");
    array.append_attribute("Intent") = intent;
    array.append_attribute("DataType") = std::is_same_v<T, float> ? "NIFTI_TYPE_FLOAT32" : "NIFTI_TYPE_INT32";
    array.append_attribute("ArrayIndexingOrder") = "RowMajorOrder";
    array.append_attribute("Dimensionality") = columns > 1 ? 2 : 1;
    array.append_attribute("Dim0") = values.size() / columns;
    if (columns > 1) array.append_attribute("Dim1") = columns;
    // Packing a mesh takes longer than all the other files, and saves under half.
    const bool is_packed = columns == 1;
    array.append_attribute("Encoding") = is_packed ? "GZipBase64Binary" : "Base64Binary";
    array.append_attribute("Endian") = "LittleEndian";
    array.append_attribute("ExternalFileName") = "";
    array.append_attribute("ExternalFileOffset") = 0;
    metadata.emplace_back("AnatomicalStructurePrimary", structure_);
    add_metadata(array, metadata);
    std::span bytes(reinterpret_cast<const Bytef*>(values.data()), values.size_bytes());
    std::vector<Bytef> packed(is_packed ? compressBound(bytes.size()) : 0);
    if (uLongf size = packed.size(); is_packed) {
      compress2(packed.data(), &size, bytes.data(), bytes.size(), Z_BEST_SPEED);
      bytes = {packed.data(), size};
    }
    array.append_child("Data").text() = YAML::EncodeBase64(bytes.data(), bytes.size()).c_str();
    return array;
  }

  void save(const Path& file) const {
    if (!document_.save_file(file.c_str(), " "))
      throw std::runtime_error(file.string() + ": cannot be written");
  }

 private:
  std::string structure_;
  pugi::xml_document document_;
  pugi::xml_node root_;
};

}  // namespace

void write_gifti_values(const Path& file, bool is_left, const std::vector<VertexValues>& arrays) {
  Gifti gifti(is_left, arrays.size());
  for (const VertexValues& array : arrays)
    gifti.add<float>("NIFTI_INTENT_NONE", array.values, 1, {{"Name", array.name}});
  gifti.save(file);
}

void write_gifti_labels(const Path& file, bool is_left, const Names& names,
                        std::span<const int> vertex_region) {
  Gifti gifti(is_left, 1);
  std::vector<int> keys;
  for (const int region : vertex_region) keys.push_back(region + 1);
  std::set<int> used(keys.begin(), keys.end());
  used.insert(0);
  for (const int key : used) {
    auto label = gifti.label_table().append_child("Label");
    label.append_attribute("Key") = key;
    for (int prime = 37; const char* part : {"Red", "Green", "Blue"})
      label.append_attribute(part) = fmt::format("{:.2f}", 0.2 + 0.008 * (key * (prime += 16) % 101)).c_str();
    label.append_attribute("Alpha") = key == 0 ? 0 : 1;
    label.text() = key == 0 ? "???" : without_controls(names[key - 1]).c_str();
  }
  gifti.add<int>("NIFTI_INTENT_LABEL", keys, 1, {{"Name", "regions"}});
  gifti.save(file);
}

void write_gifti_surface(const Path& file, bool is_left, const Mesh& mesh,
                         const std::optional<Transform<frame::Surface, frame::Scanner>>& to_scanner) {
  Gifti gifti(is_left, 2);
  const Eigen::Matrix3Xf points = (as_columns(mesh.vertices) / millimetre).cast<float>();
  auto array =
      gifti.add<float>("NIFTI_INTENT_POINTSET", std::span(points.data(), points.size()), 3,
                       {{"AnatomicalStructureSecondary", "GrayWhite"}, {"GeometricType", "Anatomical"}});
  Eigen::Affine3d affine = to_scanner ? to_scanner->affine : Eigen::Affine3d::Identity();
  affine.translation() /= millimetre;
  std::string numbers;
  for (const double value : affine.matrix().reshaped<Eigen::RowMajor>())
    numbers += fmt::format("{:.6f}{}", value, std::ranges::count(numbers, ' ') % 4 == 3 ? " \n" : " ");
  auto transform = array.insert_child_before("CoordinateSystemTransformMatrix", array.child("Data"));
  transform.append_child("DataSpace").text() = "NIFTI_XFORM_UNKNOWN";
  transform.append_child("TransformedSpace").text() =
      to_scanner ? "NIFTI_XFORM_SCANNER_ANAT" : "NIFTI_XFORM_UNKNOWN";
  transform.append_child("MatrixData").text() = numbers.c_str();
  gifti.add<int>("NIFTI_INTENT_TRIANGLE",
                 std::span(reinterpret_cast<const int*>(mesh.triangles.data()), 3 * mesh.triangles.size()), 3,
                 {{"TopologicalType", "Closed"}});
  gifti.save(file);
}

}  // namespace candle
