#include "candle/formats/freesurfer.hpp"

#include <map>

#include "byte_reader.hpp"
#include "candle/core/files.hpp"
#include "mesh_from_arrays.hpp"

namespace candle {
namespace {

constexpr std::string_view triangle_magic = "\xff\xff\xfe";

/// The first `count` numbers after "key =" in `text`.
std::optional<Eigen::VectorXd> numbers_after(std::string_view text, std::string_view key, Index count) {
  const size_t start = text.find(key);
  if (start == std::string_view::npos) return std::nullopt;
  const auto fields = words(text.substr(start + key.size(), 1000), std::string_view(" =;\t\n\0", 6));
  Eigen::VectorXd values(count);
  for (Index i = 0; i < count; ++i) {
    const auto value = i < std::ssize(fields) ? parse_number(fields[i]) : std::nullopt;
    if (!value) return std::nullopt;
    values[i] = *value;
  }
  return values;
}

void append_string(std::string& bytes, const std::string& text) {
  append_big_endian(bytes, static_cast<int>(text.size() + 1));
  bytes += text + '\0';
}

/// Distinct for each region, and never black, which means no label.
int colour_of(int region) { return static_cast<int>((region + 1U) * 0x9e3779U & 0xffffffU); }

}  // namespace

FreeSurferSurface read_freesurfer_surface(const Path& file) {
  const std::string bytes = read_bytes(file);
  const size_t comment_end = bytes.find("\n\n");
  if (!bytes.starts_with(triangle_magic) || comment_end == std::string::npos)
    throw InputError(file, "is not a FreeSurfer triangle surface");
  ByteReader reader(std::string_view(bytes).substr(comment_end + 2), file);
  const std::int64_t vertices = reader.read<int>();
  const std::int64_t triangles = reader.read<int>();
  const auto coordinates = reader.read_array<float>(3 * vertices);
  FreeSurferSurface surface{
      .mesh = mesh_from_arrays(coordinates, millimetre, reader.read_array<int>(3 * triangles), file),
      .to_scanner = std::nullopt};

  const auto valid = numbers_after(reader.rest(), "valid", 1);
  const auto centre = numbers_after(reader.rest(), "cras", 3);
  if (valid && (*valid)[0] == 1 && centre) {
    const Eigen::Affine3d to_scanner(Eigen::Translation3d(millimetre * Point(*centre)));
    surface.to_scanner = {to_scanner};
    constexpr std::string_view scanner_coordinates_tag("\0\0\0\2\0\0\0\1", 8);
    if (reader.rest().starts_with(scanner_coordinates_tag))
      surface.mesh.vertices = transformed(std::move(surface.mesh.vertices), to_scanner.inverse());
  }
  return surface;
}

void write_freesurfer_surface(const Path& file, const Mesh& mesh) {
  std::string bytes = std::string(triangle_magic) + "created by candle\n\n";
  append_big_endian(bytes, static_cast<int>(mesh.vertices.size()));
  append_big_endian(bytes, static_cast<int>(mesh.triangles.size()));
  for (const Point& vertex : mesh.vertices)
    for (const double coordinate : vertex)
      append_big_endian(bytes, static_cast<float>(coordinate / millimetre));
  for (const Triangle& triangle : mesh.triangles)
    for (const int vertex : triangle) append_big_endian(bytes, vertex);
  write_bytes(file, bytes);
}

Atlas read_annotation(const Path& file) {
  const std::string bytes = read_bytes(file);
  ByteReader reader(bytes, file);
  const std::int64_t vertices = reader.read<int>();
  const auto vertex_colours = reader.read_array<int>(2 * vertices);
  if (reader.rest().empty() || reader.read<int>() != 1) throw InputError(file, "has no colour table");

  const auto read_string = [&] { return std::string(trimmed(reader.take(reader.read<int>()))); };
  int entries = reader.read<int>();
  const bool numbered = entries < 0;  // the newer layout, whose entries carry their own index
  if (numbered) reader.read<int>();
  read_string();
  if (numbered) entries = reader.read<int>();

  Atlas atlas{.names = {}, .vertex_region = std::vector<int>(vertices, no_region)};
  std::map<std::int64_t, int> region_of_colour;
  for (int region = 0; region < entries; ++region) {
    if (numbered) reader.read<int>();
    atlas.names.push_back(read_string());
    const auto rgba = reader.read_array<int>(4);
    region_of_colour.try_emplace(rgba[0] + rgba[1] * 0x100L + rgba[2] * 0x10000L, region);
  }
  for (std::int64_t i = 0; i < vertices; ++i) {
    const int vertex = vertex_colours[2 * i];
    if (vertex < 0 || vertex >= vertices)
      throw InputError(file, "labels vertex {}, but there are {}", vertex, vertices);
    if (const auto found = region_of_colour.find(vertex_colours[2 * i + 1]); found != region_of_colour.end())
      atlas.vertex_region[vertex] = found->second;
  }
  return atlas;
}

void write_annotation(const Path& file, const Atlas& atlas) {
  std::string bytes;
  const auto regions = static_cast<int>(atlas.names.size());
  append_big_endian(bytes, static_cast<int>(atlas.vertex_region.size()));
  for (int vertex = 0; const int region : atlas.vertex_region) {
    append_big_endian(bytes, vertex++);
    append_big_endian(bytes, colour_of(region));
  }
  for (const int word : {1, -2, regions}) append_big_endian(bytes, word);
  append_string(bytes, "candle");
  append_big_endian(bytes, regions);
  for (int region = 0; region < regions; ++region) {
    append_big_endian(bytes, region);
    append_string(bytes, atlas.names[region]);
    const int colour = colour_of(region);
    for (const int part : {colour % 256, colour / 256 % 256, colour / 65536, 0})
      append_big_endian(bytes, part);
  }
  write_bytes(file, bytes);
}

Transform<frame::Scanner, frame::Mni> read_talairach(const Path& file) {
  const auto values = numbers_after(read_text(file), "Linear_Transform", 12);
  if (!values) throw InputError(file, "has no Linear_Transform of 12 numbers");
  Transform<frame::Scanner, frame::Mni> transform;
  transform.affine.affine() = values->reshaped<Eigen::RowMajor>(3, 4);
  transform.affine.translation() *= millimetre;
  return transform;
}

}  // namespace candle
