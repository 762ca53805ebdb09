#include "candle/head/sensors.hpp"

#include <algorithm>

#include "candle/geometry/fitting.hpp"
#include "coregistration.hpp"
#include "standard_caps.hpp"

namespace candle {
namespace {

constexpr double farthest_median = 15 * millimetre;

FifSensors read_sensor_file(const SensorOptions& options) {
  if (!has_fif_extension(options.electrodes))
    return {.electrodes = read_electrodes(options.electrodes), .coils = {}};
  FifSensors sensors = read_fif_sensors(options.electrodes);

  if (!options.meg) sensors.coils.clear();
  for (const MegChannel& coil : sensors.coils)
    if (coil.type > 0xffff)
      throw InputError(options.electrodes, "has CTF's gradient compensation on; set its grade to 0 first");
  return sensors;
}

Eigen::Affine3d given_transform(const Subject& subject, const ElectrodeTable& table,
                                const SensorOptions& options) {
  const bool is_fif = has_fif_extension(options.electrodes);
  const auto unit = is_fif ? 1 : length_unit(table.positions);
  if (!unit)
    throw InputError(options.electrodes,
                     "is not of a head's size in m, cm or mm, so --trans cannot apply to it");
  const Eigen::Affine3d to_metres(Eigen::Scaling(*unit));
  if (options.trans == "identity") return subject.from_files * to_metres;
  return subject.from_files * read_fif_transform(options.trans).affine * to_metres *
         (is_fif ? Eigen::Affine3d::Identity() : head_axes(table));
}

/// A helmet cannot be stretched, so MEG gets the rigid part of the fit.
Eigen::Affine3d rigid_part(const Eigen::Affine3d& map) {
  const Point middle_of_head(0, 0, 40 * millimetre);
  Eigen::Affine3d rigid(map.rotation());
  rigid.translation() = map * middle_of_head - rigid * middle_of_head;
  return rigid;
}

void project_onto_scalp(Points& electrodes, const SurfaceSearch& scalp, const Path& source, Names& notes) {
  if (electrodes.empty()) return;
  std::vector<double> distances;
  for (Point& position : electrodes) {
    const SurfacePoint closest = scalp.closest(position);
    distances.push_back(std::abs(closest.height));
    position = closest.position;
  }
  std::ranges::sort(distances);
  const double median = distances[distances.size() / 2];
  if (!(median <= farthest_median))
    throw InputError(source,
                     "the electrodes lie a median {:.0f} mm from the scalp; check their frame and --trans",
                     median / millimetre);
  notes.push_back(fmt::format(
      "Electrodes lay a median {:.1f} mm, and at most {:.1f} mm, from the scalp before projection.",
      median / millimetre, distances.back() / millimetre));
}

void require_outside_scalp(const std::vector<MegChannel>& coils, const SurfaceSearch& scalp,
                           const Path& source) {
  const auto inside = std::ranges::count_if(
      coils, [&](const MegChannel& coil) { return scalp.closest(coil.placement.translation()).height < 0; });
  if (inside > 0) throw InputError(source, "{} MEG coils lie inside the scalp; check --trans", inside);
}

}  // namespace

Names Sensors::types() const {
  Names kinds(names.size(), "eeg");
  for (size_t i = 0; i < coils.size(); ++i) kinds[i] = is_planar_gradiometer(coils[i].type) ? "grad" : "mag";
  return kinds;
}

Sensors sensors_from(const FifSensors& placed, const Transform<frame::Head, frame::Surface>& from_head) {
  Sensors sensors{.names = {}, .positions = {}, .coils = placed.coils, .from_head = from_head};
  for (const MegChannel& coil : placed.coils) {
    sensors.names.push_back(coil.name);
    sensors.positions.emplace_back(coil.placement.translation());
  }
  sensors.names.insert(sensors.names.end(), placed.electrodes.names.begin(), placed.electrodes.names.end());
  sensors.positions.insert(sensors.positions.end(), placed.electrodes.positions.begin(),
                           placed.electrodes.positions.end());
  return sensors;
}

Sensors place_sensors(const Subject& subject, const SensorOptions& options, Names& notes) {
  const SurfaceSearch scalp(subject.shells.scalp);
  const ElectrodeTable standard = standard_positions(subject, scalp);
  Transform<frame::Head, frame::Surface> from_head{head_axes(standard).inverse()};
  const bool from_file =
      std::filesystem::exists(options.electrodes) || Path(options.electrodes).has_parent_path();
  if (!from_file && !options.trans.empty())
    throw InputError("--trans",
                     "needs measured positions from --electrodes FILE; a standard cap is always fitted");
  if (options.electrodes.empty()) return sensors_from({.electrodes = standard, .coils = {}}, from_head);

  FifSensors sensors = from_file
                           ? read_sensor_file(options)
                           : FifSensors{.electrodes = read_standard_cap(options.electrodes), .coils = {}};
  ElectrodeTable& table = sensors.electrodes;
  if (!table.unplaced.empty())
    notes.push_back("Left out, for want of a position: " + list_briefly(table.unplaced) + ".");
  const Eigen::Affine3d map = options.trans.empty()
                                  ? coregister(table, landmarks_for(table, standard, scalp), scalp,
                                               from_file && !subject.is_template, options.electrodes, notes)
                                  : given_transform(subject, table, options);
  if (!options.eeg) table = {};
  if (table.names.empty() && sensors.coils.empty())
    throw InputError(options.electrodes, "has no {} channel with a position", options.eeg ? "EEG" : "MEG");
  if (has_fif_extension(options.electrodes)) from_head = {rigid_part(map)};
  table.positions = transformed(table.positions, map);
  project_onto_scalp(table.positions, scalp, options.electrodes, notes);
  for (MegChannel& coil : sensors.coils) coil.placement = from_head.affine * coil.placement;
  require_outside_scalp(sensors.coils, scalp, options.electrodes);
  return sensors_from(sensors, from_head);
}

Sensors select_sensors(const Sensors& sensors, const std::vector<int>& indices) {
  Sensors selected{.names = {}, .positions = {}, .coils = {}, .from_head = sensors.from_head};
  for (const int index : indices) {
    selected.names.push_back(sensors.names[index]);
    selected.positions.push_back(sensors.positions[index]);
    if (index < std::ssize(sensors.coils)) selected.coils.push_back(sensors.coils[index]);
  }
  return selected;
}

}  // namespace candle
