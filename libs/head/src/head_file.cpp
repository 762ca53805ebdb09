#include <algorithm>

#include "candle/formats/hdf5.hpp"
#include "candle/head/head.hpp"

namespace candle {
namespace {

hdf5::Format head_format() { return {.name = "candle head", .version = 1}; }

template <class To>
void write_transform(HighFive::File& file, const std::string& name,
                     const std::optional<Transform<frame::Surface, To>>& transform) {
  if (transform) hdf5::write(file, name, Matrix(transform->affine.matrix().template cast<float>()), "m");
}

template <class To>
void read_transform(const HighFive::File& file, const std::string& name,
                    std::optional<Transform<frame::Surface, To>>& transform) {
  if (!file.exist(name)) return;
  const Matrix values = hdf5::read_matrix(file, name);
  if (values.rows() != 4 || values.cols() != 4) throw InputError(file.getName(), "{} is not 4 x 4", name);
  transform.emplace().affine.matrix() = values.cast<double>();
}

void write_sensors(HighFive::File& file, const Sensors& sensors) {
  std::vector<int> coil_types;
  Matrix placements(sensors.coils.size(), 12);
  for (Index row = 0; const MegChannel& coil : sensors.coils) {
    coil_types.push_back(coil.type);
    placements.row(row++) = coil.placement.affine().reshaped<Eigen::RowMajor>().cast<float>();
  }
  hdf5::write(file, "channels", sensors.names);
  hdf5::write(file, "sensors/type", sensors.types());
  hdf5::write(file, "sensors/position", sensors.positions);
  hdf5::write(file, "sensors/coil_type", coil_types);
  hdf5::write(file, "sensors/coil_to_surface", placements, "m");
  write_transform(file, "surface_to_head", std::optional(sensors.from_head.inverse()));
}

Sensors read_sensors(const HighFive::File& file) {
  Sensors sensors;
  sensors.names = hdf5::read<Names>(file, "channels");
  sensors.positions = hdf5::read_points(file, "sensors/position");
  const auto coil_types = hdf5::read<std::vector<int>>(file, "sensors/coil_type");
  const Matrix placements = hdf5::read_matrix(file, "sensors/coil_to_surface");
  if (coil_types.size() > sensors.names.size() || placements.rows() != std::ssize(coil_types) ||
      placements.cols() != 12)
    throw InputError(file.getName(), "is damaged: its coils do not agree with its channels");
  for (Index row = 0; row < placements.rows(); ++row) {
    sensors.coils.push_back(
        {.name = sensors.names[row], .type = coil_types[row], .placement = Eigen::Affine3d::Identity()});
    sensors.coils.back().placement.affine() =
        placements.row(row).reshaped<Eigen::RowMajor>(3, 4).cast<double>();
  }
  std::optional<Transform<frame::Surface, frame::Head>> to_head;
  read_transform(file, "surface_to_head", to_head);
  if (to_head) sensors.from_head = to_head->inverse();
  return sensors;
}

bool is_consistent(const Head& head) {
  const Index regions = head.lead_field.cols();
  const Index vertices = std::ssize(head.cortex.mesh.vertices);
  return std::ssize(head.sensors.names) == head.lead_field.rows() &&
         head.sensors.positions.size() == head.sensors.names.size() &&
         std::ssize(head.atlas.names) == regions && head.regions.area.size() == regions &&
         std::ssize(head.regions.position) == regions && std::ssize(head.atlas.vertex_region) == vertices &&
         head.cortex.left_vertices >= 0 && head.cortex.left_vertices <= vertices &&
         head.lead_field.allFinite() && std::ranges::all_of(head.atlas.vertex_region, [&](int region) {
           return region >= no_region && region < regions;
         });
}

}  // namespace

void require_replaceable_by_head(const Path& file) {
  if (!file.has_filename()) throw InputError(file, "must name a file, such as head.h5");
  if (!std::filesystem::exists(file) ||
      (std::filesystem::is_regular_file(file) && std::filesystem::is_empty(file)))
    return;
  try {
    hdf5::read_file(file, head_format(), [](const HighFive::File&) {});
  } catch (const InputError&) {
    throw InputError(file, "exists and is not a head file, so it will not be replaced");
  }
}

void write_head(const Path& file, const Head& head) {
  hdf5::write_file(
      file, head_format(),
      "leadfield: V/(A m) for eeg, T/(A m) for mag, T/(A m^2) for grad; area: m^2; positions: m, surface RAS",
      head.configuration, [&](HighFive::File& output) {
        output.createAttribute("subject", head.subject);
        output.createAttribute("is_template", static_cast<int>(head.is_template));
        hdf5::write(output, "leadfield", head.lead_field,
                    head.sensors.coils.empty() ? "V/(A m)" : "V, T or T/m by sensors/type, per A m");
        write_sensors(output, head.sensors);
        hdf5::write(output, "vertex_region", head.atlas.vertex_region);
        hdf5::write(output, "names", head.atlas.names);
        hdf5::write(output, "area", head.regions.area.data(), {head.regions.area.size()}, "m^2");
        hdf5::write(output, "position", head.regions.position);
        hdf5::write(output, "cortex", head.cortex.mesh);
        output.getGroup("cortex").createAttribute("left_vertices", head.cortex.left_vertices);
        write_transform(output, "surface_to_scanner", head.placement.to_scanner);
        write_transform(output, "surface_to_mni", head.placement.to_mni);
        hdf5::write(output, "notes", head.notes);
      });
}

Head read_head(const Path& file) {
  Head head;
  hdf5::read_file(file, head_format(), [&](const HighFive::File& input) {
    input.getAttribute("configuration").read(head.configuration);
    input.getAttribute("subject").read(head.subject);
    head.is_template = input.getAttribute("is_template").read<int>() != 0;
    head.lead_field = hdf5::read_matrix(input, "leadfield");
    head.sensors = read_sensors(input);
    head.atlas = {.names = hdf5::read<Names>(input, "names"),
                  .vertex_region = hdf5::read<std::vector<int>>(input, "vertex_region")};
    head.regions = {.area = hdf5::read_matrix(input, "area").reshaped(),
                    .position = hdf5::read_points(input, "position")};
    head.cortex = {.mesh = hdf5::read_mesh(input, "cortex"),
                   .left_vertices = input.getGroup("cortex").getAttribute("left_vertices").read<int>()};
    read_transform(input, "surface_to_scanner", head.placement.to_scanner);
    read_transform(input, "surface_to_mni", head.placement.to_mni);
    head.notes = hdf5::read<Names>(input, "notes");
  });
  if (!is_consistent(head)) throw InputError(file, "is damaged: its arrays do not agree with each other");
  return head;
}

}  // namespace candle
